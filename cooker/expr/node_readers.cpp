#include "expr/node_readers.h"

#include <fmt/core.h>

#include <bit>

#include "math/parallel.h"
#include "values/cook_error.h"

namespace kiln {
namespace {

using Kind = graphs::NodeRead::Kind;
using Arguments = std::array<std::uint32_t, 4>;

float real(std::uint32_t word) { return std::bit_cast<float>(word); }
std::uint32_t word(float value) { return std::bit_cast<std::uint32_t>(value); }

NodeReader nearestReader(const graphs::NodeRead& read, const std::shared_ptr<const SpatialIndex>& index) {
    if (index->empty()) {
        return [node = read.node](const Arguments&) -> std::uint32_t {
            throw CookError(fmt::format("`nearest` finds nothing, because `{}` is empty", node));
        };
    }
    if (read.kind == Kind::NearestElement) {
        return [index](const Arguments& a) { return index->nearestElement({real(a[0]), real(a[1]), real(a[2])}); };
    }
    if (read.kind == Kind::NearestWeight) {
        return [index, second = read.component == 1](const Arguments& a) {
            const Blend place = index->nearestOn(a[0], {real(a[1]), real(a[2]), real(a[3])});
            return word(second ? place.second : place.third);
        };
    }
    return [index, column = index->attributes().get(read.attribute), component = read.component](const Arguments& a) {
        return Blend{index->rowsOf(a[0]), real(a[1]), real(a[2])}.of(column, component);
    };
}

}  // namespace

graphs::Tape withWindsLoaded(graphs::Tape tape, TapeInputs& inputs, const NodeValues& values) {
    std::map<std::pair<std::string, std::array<graphs::Reg, 6>>, Column> winds;
    for (graphs::Instruction& instruction : tape.instructions) {
        if (instruction.op != graphs::Op::ReadNode || tape.reads[instruction.immediate].kind != Kind::Wind) {
            continue;
        }
        const graphs::NodeRead& read = tape.reads[instruction.immediate];
        const auto [wind, isNew] = winds.try_emplace({read.node, instruction.arguments});
        if (isNew) {
            const std::vector<Words> place = runTape(tape, std::span(instruction.arguments).first(3), inputs);
            wind->second = values.at(read.node).field()->at({Type::Vec3, {place[0], place[1], place[2]}});
        }
        instruction = {graphs::Op::Load, 0, static_cast<std::uint32_t>(inputs.slots.size())};
        inputs.slots.emplace_back(wind->second.components.at(read.component));
    }
    return tape;
}

std::shared_ptr<const SpatialIndex> NodeReaders::indexOf(const std::string& name, const GeometryPtr& geometry) {
    const std::lock_guard lock(mutex_);
    auto& [indexed, index] = indices_[name];
    if (indexed.lock() != geometry) {
        isolated([&, &built = index] { built = std::make_shared<const SpatialIndex>(*geometry); });
        indexed = geometry;
    }
    return index;
}

Column NodeReaders::layerOf(const graphs::NodeRead& read, const TerrainPtr& terrain) {
    const std::lock_guard lock(mutex_);
    auto& [source, layer] = layers_[{read.node, read.attribute}];
    if (source.lock() != terrain) {
        isolated([&, &derived = layer] { derived = terrain->layer(read.attribute); });
        source = terrain;
    }
    return layer;
}

std::vector<NodeReader> NodeReaders::bind(std::span<const graphs::NodeRead> reads, const NodeValues& values) {
    std::vector<NodeReader> readers;
    std::map<std::string, Box> boxes;
    for (const graphs::NodeRead& read : reads) {
        const Value& value = values.at(read.node);
        const graphs::Contents wanted = read.kind == Kind::Wind ? graphs::holds::field
                                        : read.kind == Kind::Sample
                                            ? graphs::holds::image | graphs::holds::terrain | graphs::holds::volume
                                            : graphs::holds::geometry;
        if ((value.contents() & wanted) == 0) {
            throw CookError(
                fmt::format("expected {}, but `{}` is {}", graphs::describeContents(wanted), read.node,
                            graphs::describeContents(value.contents())),
                "`sample` reads an image, a terrain, a field or a volume; `nearest` and `bounds` read geometry");
        }
        if (read.kind == Kind::Wind) {
            readers.emplace_back();  // See `withWindsLoaded`.
        } else if (const TerrainPtr terrain = value.terrain()) {
            readers.emplace_back(
                [terrain, layer = layerOf(read, terrain), component = read.component](const Arguments& a) {
                    return terrain->at({real(a[0]), real(a[1])}).of(layer, component);
                });
        } else if (const VolumePtr volume = value.volume()) {
            readers.emplace_back(
                [volume, layer = volume->layers.get(read.attribute.empty() ? volume->mainLayer() : read.attribute),
                 component = read.component](const Arguments& a) {
                    return word(volume->sample(layer.floats(component).data(), {real(a[0]), real(a[1]), real(a[2])}));
                });
        } else if (read.kind == Kind::Sample) {
            readers.emplace_back([image = value.image(), channel = read.component](const Arguments& a) {
                return word(image->sample({real(a[0]), real(a[1])}, channel));
            });
        } else if (read.kind == Kind::BoundsMin || read.kind == Kind::BoundsMax) {
            const Box& box =
                boxes.contains(read.node) ? boxes.at(read.node) : boxes[read.node] = boundsOf(*value.geometry());
            const float side =
                box.empty() ? 0 : (read.kind == Kind::BoundsMin ? box.min : box.max)[static_cast<int>(read.component)];
            readers.emplace_back([side](const Arguments&) { return word(side); });
        } else {
            readers.push_back(nearestReader(read, indexOf(read.node, value.geometry())));
        }
    }
    return readers;
}

}  // namespace kiln
