#include "vox/vox_reader.h"

#include <charconv>
#include <set>

#include "common/format_error.h"
#include "runtime/bytes.h"

namespace kiln::formats {
namespace {

using runtime::ByteReader;
using runtime::Cell;
using Dictionary = std::map<std::string, std::string>;

constexpr std::int32_t furthest = 1 << 20;

struct Model {
    Cell size{};
    runtime::ByteSpan voxels;
};

struct Node {
    bool isHidden = false;
    std::int32_t layer = -1;
    std::vector<std::int32_t> children;
    std::map<std::int32_t, Dictionary> transforms;  ///< These two by their first frame.
    std::map<std::int32_t, std::int32_t> models;
};

struct Placement {
    std::array<Cell, 3> rows{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
    Cell move{};

    Cell turned(const Cell& cell) const {
        const auto dot = [&](const Cell& row) { return row[0] * cell[0] + row[1] * cell[1] + row[2] * cell[2]; };
        return {dot(rows[0]), dot(rows[1]), dot(rows[2])};
    }
};

void expect(bool isRight, const char* problem) {
    if (!isRight) {
        throw FormatError(problem);
    }
}

Dictionary readDictionary(ByteReader& reader) {
    Dictionary entries;
    for (auto count = reader.read<std::uint32_t>(); count > 0; --count) {
        const std::string key = reader.text();
        entries[key] = reader.text();
    }
    return entries;
}

/// One of the numbers in a value, which spaces separate.
double numberIn(const Dictionary& entries, const std::string& key, double fallback, int skipped = 0) {
    std::string_view text = entries.contains(key) ? std::string_view(entries.at(key)) : "";
    for (; skipped > 0; --skipped) {
        text.remove_prefix(std::min(text.find(' '), text.size() - 1) + 1);
    }
    std::from_chars(text.data(), text.data() + text.size(), fallback);
    expect(std::abs(fallback) < furthest, "a number in it is out of range");
    return fallback;
}

std::int32_t wholeIn(const Dictionary& entries, const std::string& key, int fallback = 0, int skipped = 0) {
    return static_cast<std::int32_t>(numberIn(entries, key, fallback, skipped));
}

Placement placedWithin(const Placement& outer, const Dictionary& transform) {
    const int bits = wholeIn(transform, "_r", 4);
    const std::array columns{bits & 3, bits >> 2 & 3, 3 - (bits & 3) - (bits >> 2 & 3)};
    expect(std::ranges::is_permutation(columns, std::array{0, 1, 2}), "a rotation in it is malformed");
    Placement inner{
        {},
        outer.turned({wholeIn(transform, "_t", 0, 0), wholeIn(transform, "_t", 0, 1), wholeIn(transform, "_t", 0, 2)})};
    for (std::size_t row = 0; row < 3; ++row) {
        inner.move[row] += outer.move[row];
        for (std::size_t step = 0; step < 3; ++step) {
            inner.rows[row].at(static_cast<std::size_t>(columns[step])) =
                outer.rows[row][step] * ((bits >> (4 + step) & 1) != 0 ? -1 : 1);
        }
    }
    return inner;
}

/// A cube of six levels from white down, and then ramps of red, green, blue and grey.
std::array<VoxColor, 256> defaultPalette() {
    std::array<VoxColor, 256> palette{};
    const auto level = [](std::size_t step) { return static_cast<std::uint8_t>(255 - 51 * (step % 6)); };
    for (std::size_t index = 0; index < 215; ++index) {
        palette[1 + index].srgb = {level(index / 36), level(index / 6), level(index), 255};
    }
    for (std::size_t index = 0; index < 40; ++index) {
        const auto on = [&](std::size_t ramp) {
            return static_cast<std::uint8_t>(index / 10 == ramp || index >= 30 ? 17 * (14 - index % 10 - index % 10 / 2)
                                                                               : 0);
        };
        palette[216 + index].srgb = {on(0), on(1), on(2), 255};
    }
    return palette;
}

class VoxReader {
public:
    explicit VoxReader(runtime::ByteSpan file) {
        expect(runtime::textOf(file).starts_with("VOX "), "it is not a MagicaVoxel file");
        ByteReader header(file);
        header.take(12);
        header.take(header.read<std::uint32_t>());
        runtime::ByteSpan rest =
            header.take(ByteReader(runtime::slice(file, 16, 4)).read<std::uint32_t>() + std::size_t{4}).subspan(4);
        while (!rest.empty()) {
            const std::size_t size = ByteReader(runtime::slice(rest, 4, 4)).read<std::uint32_t>();
            readChunk(runtime::textOf(rest.first(4)), ByteReader(runtime::slice(rest, 12, size)));
            rest = rest.subspan(12 + size);
        }
        expect(!models_.empty(), "it has no model");
    }

    VoxScene sceneAt(std::int32_t frame) {
        if (nodes_.empty()) {
            for (std::int32_t model = 0; std::cmp_less(model, models_.size()); ++model) {
                nodes_[0].models[lastFrame_ = model] = model;
            }
        }
        frame_ = (frame % (lastFrame_ + 1) + lastFrame_ + 1) % (lastFrame_ + 1);
        visit(0, {}, true, 0);
        return std::move(scene_);
    }

private:
    void readChunk(std::string_view kind, ByteReader reader) {
        if (kind == "SIZE") {
            size_ = reader.read<Cell>();
        } else if (kind == "XYZI") {
            expect(runtime::isWithin({size_[0] - 1, size_[1] - 1, size_[2] - 1}, {4096, 4096, 4096}),
                   "a model has no valid size");
            models_.push_back({size_, reader.take(std::size_t{4} * reader.read<std::uint32_t>())});
        } else if (kind == "RGBA") {
            std::for_each(scene_.palette.begin() + 1, scene_.palette.end(),
                          [&](VoxColor& color) { color.srgb = reader.read<decltype(color.srgb)>(); });
        } else if (kind == "MATL" || kind == "LAYR") {
            const auto id = reader.read<std::int32_t>();
            const Dictionary entries = readDictionary(reader);
            if (kind == "LAYR" && wholeIn(entries, "_hidden") != 0) {
                hiddenLayers_.insert(id);
            } else if (entries.contains("_type") && entries.at("_type") == "_emit") {
                scene_.palette[static_cast<std::uint8_t>(id)].glow = static_cast<float>(std::max(
                    numberIn(entries, "_emit", numberIn(entries, "_weight", 1)) * (1 + numberIn(entries, "_flux", 0)),
                    0.0));
            }
        } else if (kind == "nTRN" || kind == "nGRP" || kind == "nSHP") {
            readNode(kind, reader);
        }
    }

    void readNode(std::string_view kind, ByteReader& reader) {
        Node& node = nodes_[reader.read<std::int32_t>()];
        node.isHidden = wholeIn(readDictionary(reader), "_hidden") != 0;
        if (kind == "nTRN") {
            node.children.push_back(reader.read<std::int32_t>());
            reader.take(4);
            node.layer = reader.read<std::int32_t>();
        }
        for (auto count = reader.read<std::uint32_t>(); count > 0; --count) {
            const std::int32_t named = kind == "nTRN" ? 0 : reader.read<std::int32_t>();
            const Dictionary entries = kind == "nGRP" ? Dictionary() : readDictionary(reader);
            const std::int32_t first = wholeIn(entries, "_f");
            lastFrame_ = std::max(lastFrame_, first);
            if (kind == "nGRP") {
                node.children.push_back(named);
            } else if (kind == "nTRN") {
                node.transforms[first] = entries;
            } else {
                node.models[first] = named;
            }
        }
    }

    template <class Keys>
    bool isCurrent(const Keys& keys, std::int32_t first) const {
        const auto later = keys.upper_bound(frame_);
        return first == (later == keys.begin() ? later : std::prev(later))->first;
    }

    /// Keys of other frames are visited too, for the box.
    void visit(std::int32_t id, const Placement& placement, bool isShown, int depth) {
        expect(nodes_.contains(id) && depth < 200 && ++visits_ < 1'000'000,
               "its scene is broken, or goes round in a circle");
        const Node& node = nodes_.at(id);
        if (node.isHidden || hiddenLayers_.contains(node.layer)) {
            return;
        }
        for (const auto& [first, model] : node.models) {
            expect(model >= 0 && std::cmp_less(model, models_.size()), "its scene names a model that it lacks");
            place(models_[static_cast<std::size_t>(model)], placement, isShown && isCurrent(node.models, first));
        }
        for (const std::int32_t child : node.children) {
            node.transforms.empty() ? visit(child, placement, isShown, depth + 1) : void();
            for (const auto& [first, transform] : node.transforms) {
                visit(child, placedWithin(placement, transform), isShown && isCurrent(node.transforms, first),
                      depth + 1);
            }
        }
    }

    /// A model turns about the corner in its middle. Doubled, the centres of its cells are whole numbers.
    void place(const Model& model, const Placement& placement, bool isShown) {
        const auto inScene = [&](const Cell& cell) {
            const auto centred = [&](std::size_t axis) { return 2 * (cell[axis] - model.size[axis] / 2) + 1; };
            const Cell turned = placement.turned({centred(0), centred(1), centred(2)});
            const auto along = [&](std::size_t axis) { return (turned[axis] - 1) / 2 + placement.move[axis]; };
            return Cell{along(0), along(2), -1 - along(1)};
        };
        scene_.box.add(inScene({0, 0, 0}));
        scene_.box.add(inScene({model.size[0] - 1, model.size[1] - 1, model.size[2] - 1}));
        for (std::size_t at = 0; isShown && at < model.voxels.size(); at += 4) {
            const auto byte = [&](std::size_t next) { return static_cast<std::uint8_t>(model.voxels[at + next]); };
            const Cell cell{byte(0), byte(1), byte(2)};
            expect(runtime::isWithin(cell, model.size), "a voxel lies outside its model");
            expect(scene_.voxels.size() < 200'000'000, "it has more than 200,000,000 voxels");
            scene_.voxels.push_back({inScene(cell), byte(3)});
        }
    }

    VoxScene scene_{.palette = defaultPalette()};
    Cell size_{};
    std::vector<Model> models_;
    std::map<std::int32_t, Node> nodes_;
    std::set<std::int32_t> hiddenLayers_;
    std::int32_t lastFrame_ = 0;
    std::int32_t frame_ = 0;
    std::size_t visits_ = 0;
};

}  // namespace

VoxScene readVox(std::span<const std::byte> file, std::int32_t frame) {
    try {
        return VoxReader(file).sceneAt(frame);
    } catch (const runtime::Failure& failure) {
        throw FormatError(failure.what());
    }
}

}  // namespace kiln::formats
