// The `gltf` format: an asset's models, terrains, voxels and lights as one animated GLB.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "export/rigid_parts.h"
#include "export/scene_meshes.h"
#include "gltf/glb_writer.h"
#include "ops/geo/instances.h"
#include "ops/mesh/select.h"
#include "ops/mesh/simplify.h"
#include "values/loaded.h"

namespace kiln::exports {
namespace {

using formats::SceneNode;

template <int Width>
void appendComponents(std::vector<float>& values, glm::vec<Width, float> vector) {
    for (int component = 0; component < Width; ++component) {
        values.push_back(vector[component]);
    }
}

/// One key of a node's animation.
struct GltfKey {
    float time = 0;
    std::size_t frame = 0;  ///< The frame whose values the key takes.
    bool isVisible = true;
};

/// How long a node takes to appear or to vanish, in frames.
constexpr double visibilitySwitchFrames = 0.02;

/// The time in seconds of a moment that is given in frames.
float gltfKeyTime(double moment, const runtime::Output& output, bool isRounded) {
    const double time = output.animated ? moment / output.fps : 0;
    if (!isRounded) {
        return static_cast<float>(time);
    }

    // Multiples of a power of two compress better. Times are rounded down, so that a reader that asks for a frame's
    // own time gets that frame.
    constexpr double minFps = 1e-3;
    const double maxTick = visibilitySwitchFrames / 2 / std::max(output.fps, minFps);
    const double tick = std::ldexp(1.0, std::ilogb(maxTick));
    return static_cast<float>(std::floor(time / tick) * tick);
}

/// A key for each frame in which a node exists, and further keys that hide it before it appears and after it goes.
std::vector<GltfKey> gltfKeysFor(const PosesByFrame& poses, const runtime::Output& output, bool roundsTimes) {
    std::vector<GltfKey> keys;
    const auto addKey = [&](std::size_t frame, double framesLater, bool isVisible) {
        const float time = gltfKeyTime(static_cast<double>(frame) + framesLater, output, roundsTimes);
        keys.push_back({.time = time, .frame = frame, .isVisible = isVisible});
    };

    for (const auto& [frame, pose] : poses) {
        const bool appears = frame > 0 && !poses.contains(frame - 1);
        const bool vanishes = frame + 1 < output.frames && !poses.contains(frame + 1);
        if (appears) {
            addKey(frame, -visibilitySwitchFrames, /*isVisible=*/false);
        }
        addKey(frame, 0, /*isVisible=*/true);
        if (vanishes) {
            addKey(frame, 1 - visibilitySwitchFrames, /*isVisible=*/true);
            addKey(frame, 1, /*isVisible=*/false);
        }
    }
    return keys;
}

/// In each frame, the morph target of the form that is shown has the weight 1. The first form has no target.
formats::SceneTrack morphWeightTrack(const Piece& piece, double fps) {
    formats::SceneTrack track;
    for (const auto& [frame, shownForm] : piece.formByFrame) {
        track.times.push_back(static_cast<float>(static_cast<double>(frame) / fps));
        for (std::size_t form = 1; form < piece.forms.size(); ++form) {
            track.values.push_back(form == shownForm ? 1.0F : 0.0F);
        }
    }
    return track;
}

/// Whether a mover is just one piece that shows whenever the mover exists, so that the two can share a node.
bool fitsInOneNode(const Mover& mover) {
    return mover.children.empty() && mover.pieces.size() == 1 &&
           mover.pieces[0].formByFrame.size() == mover.poses.size();
}

/// Whether a mover shows one unchanging mesh, in the same pose, in every frame.
bool isStaticInstance(const Mover& mover, std::size_t frameCount) {
    if (!fitsInOneNode(mover) || mover.pieces[0].forms.size() != 1 || mover.poses.size() != frameCount) {
        return false;
    }
    const Pose& first = mover.poses.begin()->second;
    for (const auto& [frame, pose] : mover.poses) {
        if (pose.translation != first.translation || pose.rotation != first.rotation || pose.scale != first.scale) {
            return false;
        }
    }
    return true;
}

/// The share of the height of a 60 degree view that an output fills, from that distance to its bounds.
float screenCoverageAt(const runtime::Output& output, float distance) {
    constexpr float cotangentOfHalfView = 1.732F;
    float radius = 0;
    if (output.bounds) {
        radius = glm::distance(toVector(output.bounds->min), toVector(output.bounds->max)) / 2;
    }
    return std::min(cotangentOfHalfView * radius / (radius + distance), 1.0F);
}

/// A simplified copy of a still model, with only positions.
Mesh collisionMeshOf(const Geometry& model) {
    const Mesh realized = realize(model);
    const Column& positions = realized.vertices.at("position");

    Mesh bare;
    bare.vertices.size = realized.vertices.size;
    bare.vertices.columns["position"] = positions;
    bare.indices = realized.indices;

    constexpr float errorPerDiagonal = 0.005F;
    const float diagonal = glm::length(boundsOf(positions).size());
    const Mesh simplified = simplifiedWithin(bare, errorPerDiagonal * diagonal);
    return simplified.triangleCount() > 0 ? simplified : bare;
}

/// One point light over all frames.
struct AnimatedLight {
    PosesByFrame poses;
    std::map<std::size_t, float> intensityByFrame;
    vec3 meanEmission{0};  ///< Colour times intensity, averaged over the whole timeline.
    float range = 0;       ///< The largest in any frame.
};

std::map<std::int32_t, AnimatedLight> lightsById(const Job& job, const runtime::Output& output) {
    std::map<std::int32_t, AnimatedLight> lights;
    for (std::size_t frame = 0; frame < output.frames; ++frame) {
        const Attributes points = attributesIn(job.frame(output, frame)->points);
        const Column ids = points.get("id");
        const Column positions = points.get("position");
        const Column colors = points.get("color");
        const Column intensities = points.get("intensity");
        const Column ranges = points.get("range");

        for (std::size_t row = 0; row < points.size; ++row) {
            const auto id = static_cast<std::int32_t>(ids.components[0][row]);
            const vec3 emission = glm::max(view<3>(colors)[row] * intensities.floats()[row], 0.0F);

            AnimatedLight& light = lights[id];
            light.poses[frame] = {.translation = view<3>(positions)[row]};
            light.intensityByFrame[frame] = std::max({emission.r, emission.g, emission.b});
            light.meanEmission += emission / static_cast<float>(output.frames);
            light.range = std::max(light.range, ranges.floats()[row]);
        }
    }
    return lights;
}

/// The exported light keeps its mean colour throughout, and only its intensity is animated.
formats::SceneLight toSceneLight(const AnimatedLight& light, const std::vector<GltfKey>& keys) {
    const vec3 emission = light.meanEmission;
    const float meanIntensity = std::max({emission.r, emission.g, emission.b});
    const vec3 color = meanIntensity > 0 ? emission / meanIntensity : vec3(1);

    formats::SceneLight result{
        .color = {color.r, color.g, color.b}, .range = light.range, .restIntensity = meanIntensity};
    for (const GltfKey& key : keys) {
        const float intensity = key.isVisible ? light.intensityByFrame.at(key.frame) : 0;
        result.intensity.times.push_back(key.time);
        result.intensity.values.push_back(intensity);
    }
    return result;
}

/// Adds the nodes of one output to a scene.
class OutputNodeBuilder {
public:
    OutputNodeBuilder(formats::Scene& scene, const Job& job, const runtime::Output& output)
        : scene_(&scene), job_(&job), output_(&output), meshes_(scene, job) {}

    void build() {
        SceneNode root;
        if (output_->kind == OutputKind::Points) {
            addLights(root);
        } else {
            addLevels(root);
            if (job_->flag("collision") && !output_->animated && output_->bounds) {
                root.children.push_back(addCollisionNode());
            }
        }

        const vec3 origin(output_->origin[0], output_->origin[1], output_->origin[2]);
        root.name = output_->name;
        root.tracks["translation"] = {.times = {0}, .values = {origin.x, origin.y, origin.z}};
        scene_->roots.push_back(addNode(std::move(root)));
    }

private:
    /// Nodes for EXT_mesh_gpu_instancing, by the index of their mesh.
    using InstanceBatches = std::map<std::size_t, SceneNode>;

    std::size_t addNode(SceneNode node) {
        scene_->nodes.push_back(std::move(node));
        return scene_->nodes.size() - 1;
    }

    std::vector<GltfKey> keysFor(const PosesByFrame& poses) const {
        return gltfKeysFor(poses, *output_, /*roundsTimes=*/scene_->isCompressed);
    }

    /// The movers of each level that is exported.
    std::vector<std::vector<Mover>> loadLevels() {
        const std::size_t levelCount = job_->choice("lods") == "none" ? 1 : output_->levels.size();
        std::vector<std::vector<Mover>> levels(levelCount);
        for (std::size_t level = 0; level < levelCount; ++level) {
            levels[level] = withRigidParts(moversOf(*job_, *output_, level));
            for (const Mover& mover : levels[level]) {
                for (const Piece& piece : mover.pieces) {
                    meshes_.includeInUvRange(*piece.forms[0]);
                }
            }
        }
        return levels;
    }

    void addLevels(SceneNode& root) {
        const std::vector<std::vector<Mover>> levels = loadLevels();
        for (std::size_t level = 0; level < levels.size(); ++level) {
            const std::size_t node = addMoverNode(levels[level], 0);
            if (levels.size() > 1) {
                scene_->nodes[node].name = fmt::format("{}_LOD{}", output_->name, level);
            } else {
                scene_->nodes[node].name = output_->name + "_model";
            }

            // With MSFT_lod the coarser levels hang off the finest one, and not off the root.
            const bool isChildOfRoot = level == 0 || job_->choice("lods") == "names";
            if (isChildOfRoot) {
                root.children.push_back(node);
            }
            SceneNode& finest = scene_->nodes[root.children[0]];
            if (!isChildOfRoot) {
                finest.lods.push_back(node);
            }

            // A level is drawn down to the coverage at which the next takes over, and the last level down to 0.
            float minCoverage = 0;
            if (level + 1 < levels.size()) {
                minCoverage = screenCoverageAt(*output_, output_->levels[level + 1].distance);
            }
            finest.coverages.push_back(minCoverage);
        }
    }

    /// A node that follows `poses`, each applied after `inner`. glTF cannot hide a node, so it shrinks to nothing in
    /// the frames that have no pose.
    SceneNode makePosedNode(const PosesByFrame& poses, const Pose& inner = Pose()) const {
        formats::SceneTrack translations;
        formats::SceneTrack rotations;
        formats::SceneTrack scales;
        vec4 rotation = noRotation;
        for (const GltfKey& key : keysFor(poses)) {
            // Two opposite quaternions give the same rotation, and the one nearer the last key's blends the short way.
            const Pose pose = composed(poses.at(key.frame), inner);
            rotation = glm::dot(rotation, pose.rotation) < 0 ? -pose.rotation : pose.rotation;
            const vec3 scale = key.isVisible ? pose.scale : vec3(0);

            translations.times.push_back(key.time);
            appendComponents(translations.values, pose.translation);
            appendComponents(rotations.values, rotation);
            appendComponents(scales.values, scale);
        }
        rotations.times = translations.times;
        scales.times = translations.times;

        SceneNode node;
        node.tracks["translation"] = std::move(translations);
        node.tracks["rotation"] = std::move(rotations);
        node.tracks["scale"] = std::move(scales);
        return node;
    }

    SceneNode makeMeshNode(const Piece& piece, const PosesByFrame& poses) {
        const SceneMeshes::Added& mesh = meshes_.add(piece.forms);
        SceneNode node = makePosedNode(poses, mesh.unpack);
        node.mesh = mesh.index;
        if (piece.forms.size() > 1) {
            node.tracks["weights"] = morphWeightTrack(piece, output_->fps);
        }
        return node;
    }

    /// A node that does not move within its parent, and is visible in the frames that show the piece.
    SceneNode makePieceNode(const Piece& piece) {
        PosesByFrame poses;
        for (const auto& [frame, form] : piece.formByFrame) {
            poses[frame] = Pose();
        }
        return makeMeshNode(piece, poses);
    }

    /// A mover's node with its pieces, but without its children.
    SceneNode makeMoverNode(const Mover& mover) {
        if (fitsInOneNode(mover)) {
            return makeMeshNode(mover.pieces[0], mover.poses);
        }
        SceneNode node = makePosedNode(mover.poses);
        for (const Piece& piece : mover.pieces) {
            node.children.push_back(addNode(makePieceNode(piece)));
        }
        return node;
    }

    void addToBatch(const Mover& instance, InstanceBatches& batches) {
        const SceneMeshes::Added& mesh = meshes_.add(instance.pieces[0].forms);
        const Pose pose = composed(instance.poses.at(0), mesh.unpack);

        SceneNode& batch = batches[mesh.index];
        batch.mesh = mesh.index;
        appendComponents(batch.instances["TRANSLATION"], pose.translation);
        appendComponents(batch.instances["ROTATION"], pose.rotation);
        appendComponents(batch.instances["SCALE"], pose.scale);
        appendComponents(batch.instances["_COLOR_0"], glm::clamp(instance.color, 0.0F, 1.0F));
    }

    /// Adds a mover and everything below it, and returns its node's index.
    std::size_t addMoverNode(const std::vector<Mover>& movers, std::size_t index) {
        const Mover& mover = movers[index];
        SceneNode node = makeMoverNode(mover);
        node.name = fmt::format("{}_{}", output_->name, mover.id);

        InstanceBatches batches;
        for (const std::size_t child : mover.children) {
            if (job_->flag("instancing") && isStaticInstance(movers[child], output_->frames)) {
                addToBatch(movers[child], batches);
            } else {
                node.children.push_back(addMoverNode(movers, child));
            }
        }

        for (auto& [mesh, batch] : batches) {
            const std::vector<float>& colors = batch.instances.at("_COLOR_0");
            const bool areAllWhite = *std::min_element(colors.begin(), colors.end()) == 1;
            if (areAllWhite) {
                batch.instances.erase("_COLOR_0");
            }
            node.children.push_back(addNode(std::move(batch)));
        }
        return addNode(std::move(node));
    }

    std::size_t addCollisionNode() {
        const Geometry model = modelAt(*job_, *output_, /*frame=*/0, /*level=*/0);
        Piece piece;
        piece.forms.push_back(std::make_shared<const Mesh>(collisionMeshOf(model)));
        piece.formByFrame[0] = 0;

        // Godot takes a name that ends in `-colonly` for a collider.
        SceneNode node = makePieceNode(piece);
        node.name = output_->name + "_collision-colonly";
        return addNode(std::move(node));
    }

    void addLights(SceneNode& root) {
        for (const auto& [id, light] : lightsById(*job_, *output_)) {
            // A light is hidden through its intensity, so it needs no scale.
            SceneNode node = makePosedNode(light.poses);
            node.tracks.erase("scale");
            node.name = fmt::format("{}_{}", output_->name, id);
            node.light = scene_->lights.size();

            scene_->lights.push_back(toSceneLight(light, keysFor(light.poses)));
            root.children.push_back(addNode(std::move(node)));
        }
    }

    formats::Scene* scene_;
    const Job* job_;
    const runtime::Output* output_;
    SceneMeshes meshes_;
};

/// The distance at which each level takes over, by output. Empty unless the levels are exported.
Json describeLodDistances(const Job& job) {
    Json distances = Json::object();
    if (job.choice("lods") == "none") {
        return distances;
    }
    for (const runtime::Output* output : job.outputs) {
        for (const runtime::Level& level : output->levels) {
            distances[output->name].push_back(toJson(level.distance));
        }
    }
    return distances;
}

Json writeGltfScene(const Job& job) {
    formats::Scene scene = sceneFor(job);
    for (const runtime::Output* output : job.outputs) {
        OutputNodeBuilder(scene, job, *output).build();
        if (output->animated) {
            scene.seconds = static_cast<float>(output->frames / output->fps);
        }
    }
    job.write(job.stem + ".glb", formats::writeScene(scene));

    Json sidecar;
    sidecar["lodDistances"] = describeLodDistances(job);
    return sidecar;
}

bool suitsGltf(const runtime::Output& output) {
    return output.kind == OutputKind::Model || output.kind == OutputKind::Terrain ||
           output.kind == OutputKind::Voxels || output.draw == runtime::Draw::Light;
}

}  // namespace

Format gltfFormat() {
    namespace port = graphs::port;
    Format format;
    format.name = "gltf";
    format.suits = suitsGltf;
    format.write = writeGltfScene;
    format.options = {port::choice("lods", {"none", "names", "msft"},
                                   "gltf: further levels as nodes named _LODn, or through MSFT_lod."),
                      port::flag("instancing", false, "gltf: EXT_mesh_gpu_instancing for instances that stand still."),
                      port::flag("quantize", false, "gltf: KHR_mesh_quantization."),
                      port::flag("compress", false, "gltf: that, and EXT_meshopt_compression."),
                      port::integer("position_bits", "gltf: of quantized positions.").byDefault(14).within(8, 16),
                      port::integer("uv_bits", "gltf: of quantized UVs.").byDefault(12).within(8, 16),
                      port::flag("collision", false, "gltf: a simple collision mesh for each still model.")};
    format.shapers = {Shaper::Glb, Shaper::Simplifier};
    format.joinsOutputs = true;
    return format;
}

}  // namespace kiln::exports
