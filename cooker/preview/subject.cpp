#include "preview/subject.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "text/suggest.h"

namespace kiln::preview {
namespace {

using graphs::InputError;
using runtime::OutputKind;

template <class T>
T loaded(runtime::Result<T> result) {
    if (!result) {
        throw std::runtime_error(result.error().message);
    }
    return std::move(*result);
}

std::vector<const runtime::Table*> tablesIn(const runtime::Frame& frame) {
    std::vector<const runtime::Table*> tables{&frame.points};
    for (const runtime::Shape& shape : frame.shapes) {
        tables.push_back(&shape.mesh.vertices);
    }
    return tables;
}

/// Nothing if the model moves or has too many.
std::vector<vec3> verticesOfStill(const Layer& layer) {
    constexpr std::size_t mostVertices = 400'000;
    Scene still;
    if (!layer.output->animated) {
        drawers.at(static_cast<std::size_t>(layer.output->kind))(layer, 0, 0, still);
    }
    std::vector<vec3> vertices;
    for (const PlacedMesh& placed : still.meshes) {
        if (vertices.size() + placed.mesh->vertices.rows > mostVertices) {
            return {};
        }
        const auto positions = placed.mesh->vertices.floats("position");
        for (std::size_t row = 0; row < placed.mesh->vertices.rows; ++row) {
            vertices.push_back(placed.transform.point(rowOf<3>(positions, row, {})));
        }
    }
    return vertices;
}

/// The corners of small boxes around some of the points, in some of the frames.
std::vector<vec3> samplesOfPoints(const Layer& layer) {
    const runtime::Output& output = *layer.output;
    const std::size_t looks = std::min<std::size_t>(output.frames, 48);
    std::vector<vec3> samples;
    for (std::size_t look = 0; look < looks; ++look) {
        const runtime::FramePtr frame =
            loaded(layer.asset.frame(output.name, look * (output.frames - 1) / std::max<std::size_t>(looks - 1, 1)));
        const runtime::Table& points = frame->points;
        for (std::size_t row = 0; row < points.rows; row += points.rows * looks / 20'000 + 1) {
            const vec3 head = rowOf<3>(points.floats("position"), row, vec3(0)) + layer.offset;
            const float reach = output.draw == runtime::Draw::Light ? 1
                                : points.floats("size").empty()     ? 0.025F
                                                                    : points.floats("size")[row] / 2;
            const vec3 tail =
                head + rowOf<3>(points.floats("tail"), row, rowOf<3>(points.floats("velocity"), row, vec3(0)) / -60.0F);
            for (const int corner : {0, 3, 5, 6}) {
                samples.push_back(Box{head - reach, head + reach}.corner(corner));
            }
            samples.push_back(output.draw == runtime::Draw::Streak ? tail : head);
        }
    }
    return samples;
}

}  // namespace

runtime::FramePtr Layer::frameAt(double time, std::size_t level) const {
    const auto frame = static_cast<std::size_t>(time * output->fps + 1e-6);
    return loaded(asset.frame(output->name,
                              output->loop ? frame % output->frames : std::min<std::size_t>(frame, output->frames - 1),
                              std::min(level, output->levels.size() - 1)));
}

TexturePtr Layer::texture(const std::optional<runtime::Blob>& blob, bool isData) const {
    return blob ? std::make_shared<const Texture>(loaded(asset.file(*blob)).bytes, isData) : nullptr;
}

Subject::Subject(std::span<const runtime::Asset> assets, const Settings& settings) {
    std::vector<std::string> names;
    bool onlyImages = true;
    for (const runtime::Asset& asset : assets) {
        for (const runtime::Output& output : asset.outputs()) {
            names.push_back(output.name);
            onlyImages = onlyImages && output.kind == OutputKind::Image;
        }
    }
    for (const runtime::Asset& asset : assets) {
        for (const runtime::Output& output : asset.outputs()) {
            if (settings.output.empty() ? onlyImages || output.kind != OutputKind::Image
                                        : output.name == settings.output) {
                addLayer(asset, output);
            }
        }
    }
    if (layers_.empty()) {
        throw InputError({}, fmt::format("there is no output `{}` to draw", settings.output),
                         graphs::suggestFrom(settings.output, names, "outputs"));
    }
    for (const Layer& layer : layers_) {
        if (layer.output->animated) {
            frames_ = std::max(frames_,
                               static_cast<std::size_t>(std::lround(layer.output->frames / layer.output->fps * fps_)));
        }
        addOutline(layer);
    }
    if (outline_.empty()) {
        outline_ = {vec3(-1), vec3(1)};
    }
    if (settings.frame.value_or(0) >= frames_ || settings.level >= levels()) {
        throw InputError(
            {}, settings.level >= levels()
                    ? fmt::format("there is no level {}; the last is {}", settings.level, levels() - 1)
                    : fmt::format("there is no frame {}; the last is {}", settings.frame.value_or(0), frames_ - 1));
    }
    if (!settings.isLit()) {
        fitLegend(settings.view == "normals" ? "normal" : settings.view == "uvs" ? "uv" : settings.view);
    }
}

void Subject::addLayer(const runtime::Asset& asset, const runtime::Output& output) {
    const glm::dvec3 origin(output.origin[0], output.origin[1], output.origin[2]);
    origin_ = layers_.empty() ? origin : origin_;
    fps_ = std::max(fps_, output.fps);
    Layer& layer = layers_.emplace_back(Layer{asset, &output, origin - origin_, {}});
    for (const runtime::Material& material : output.materials) {
        layer.materials.push_back(
            {material, layer.texture(material.colorTexture, false),
             layer.texture(material.metallicRoughnessTexture, true), layer.texture(material.normalTexture, true),
             layer.texture(material.occlusionTexture, true), layer.texture(material.emissionTexture, false)});
    }
}

void Subject::addOutline(const Layer& layer) {
    if (!layer.output->bounds) {
        return;
    }
    // What is really there frames a round or slanted thing much more tightly than its box does.
    std::vector<vec3> points =
        layer.output->kind == OutputKind::Points ? samplesOfPoints(layer) : verticesOfStill(layer);
    const Box box{toVector(layer.output->bounds->min) + layer.offset,
                  toVector(layer.output->bounds->max) + layer.offset};
    for (int corner = 0, corners = points.empty() ? 8 : 0; corner < corners; ++corner) {
        points.push_back(box.corner(corner));
    }
    if (layer.output->kind != OutputKind::Points) {
        std::ranges::for_each(points, [&](vec3 point) { solidBounds_.add(point); });
    }
    outline_.insert(outline_.end(), points.begin(), points.end());
}

void Subject::fitLegend(const std::string& attribute) {
    constexpr std::size_t framesLookedAt = 8;
    std::set<std::string> names{"shaded", "wireframe", "normals"};
    float low = std::numeric_limits<float>::max();
    float high = -low;
    for (const Layer& layer : layers_) {
        for (std::size_t step = 0;
             step <= (layer.output->animated ? framesLookedAt : 0) && layer.output->kind != OutputKind::Image; ++step) {
            const std::size_t index = (frames_ - 1) * step / framesLookedAt;
            const runtime::FramePtr frame = layer.frameAt(fps_ > 0 ? static_cast<double>(index) / fps_ : 0, 0);
            for (const runtime::Table* table : tablesIn(*frame)) {
                std::ranges::for_each(table->columns,
                                      [&](const runtime::Column& column) { names.insert(column.name); });
                for (const float value : table->floats(attribute)) {
                    low = std::min(low, value);
                    high = std::max(high, value);
                }
            }
        }
    }
    if (!names.contains(attribute) && attribute != "normal" && attribute != "uv") {
        throw InputError({}, fmt::format("there is no view or attribute `{}`", attribute),
                         graphs::suggestFrom(attribute, {names.begin(), names.end()}, "views"));
    }
    legend_ = attribute == "normal" ? Legend{attribute, -1, 1}
              : low <= high         ? Legend{attribute, low, high}
                                    : Legend{attribute};
}

Scene Subject::sceneAt(std::size_t frame, std::size_t level) const {
    Scene scene{.legend = legend_};
    for (const Layer& layer : layers_) {
        drawers.at(static_cast<std::size_t>(layer.output->kind))(
            layer, fps_ > 0 ? static_cast<double>(frame) / fps_ : 0, level, scene);
    }
    return scene;
}

std::size_t Subject::busiestFrame() const {
    // Each layer votes by how full it is. Between equals, a frame past the middle has had time to develop.
    const std::size_t stride = frames_ / 48 + 1;
    std::vector<double> scores((frames_ + stride - 1) / stride);
    for (const Layer& layer : layers_) {
        std::vector<double> counts(scores.size());
        for (std::size_t at = 0; at < counts.size() && layer.output->animated; ++at) {
            const runtime::FramePtr frame = layer.frameAt(static_cast<double>(at * stride) / fps_, 0);
            counts[at] = static_cast<double>(frame->shapes.empty() ? frame->points.rows + frame->bricks.size()
                                                                   : frame->shapes[0].instances.rows);
        }
        std::ranges::transform(
            scores, counts, scores.begin(),
            [most = std::ranges::max(counts) + 1e-9](double score, double count) { return score + count / most; });
    }
    for (std::size_t at = 0; at < scores.size(); ++at) {
        scores[at] -= 0.2 * std::abs(static_cast<double>(at) / static_cast<double>(scores.size()) - 0.6);
    }
    return static_cast<std::size_t>(std::ranges::max_element(scores) - scores.begin()) * stride;
}

std::size_t Subject::levels() const {
    return std::ranges::max_element(layers_, {}, [](const Layer& layer) { return layer.output->levels.size(); })
        ->output->levels.size();
}

std::string Subject::describeLevel(std::size_t level) const {
    std::uint64_t triangles = 0;
    float distance = 0;
    for (const Layer& layer : layers_) {
        const runtime::Level& own = layer.output->levels[std::min(level, layer.output->levels.size() - 1)];
        triangles += own.triangles;
        distance = std::max(distance, own.distance);
    }
    return fmt::format("LOD {}   {} triangles{}", level, triangles,
                       level > 0 ? fmt::format("   from {} m", distance) : "");
}

bool Subject::onlyGlows() const {
    return std::ranges::all_of(layers_, [](const Layer& layer) { return layer.output->kind == OutputKind::Points; }) &&
           std::ranges::any_of(layers_, [](const Layer& layer) {
               return layer.output->draw != runtime::Draw::Sprite ||
                      layer.materials.at(0).values.blend == runtime::Blend::Add;
           });
}

}  // namespace kiln::preview
