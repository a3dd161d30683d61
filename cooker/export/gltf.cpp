#include <fmt/core.h>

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
using formats::SceneTrack;

template <int Width>
void append(std::vector<float>& values, glm::vec<Width, float> vector) {
    values.insert(values.end(), &vector.x, &vector.x + Width);
}

/// Calls `key(time, value, isThere)` for each frame, and just before and after those where it comes and goes.
template <class Value, class Key>
void forEachKey(const std::map<std::size_t, Value>& frames, const runtime::Output& output, bool isCoarse,
                const Key& key) {
    constexpr double instant = 0.02;
    // Round times compress better. None is late, so a reader that asks for a frame's own time gets that frame.
    const double tick = std::ldexp(1.0, std::ilogb(instant / 2 / std::max(output.fps, 1e-3)));
    for (const auto& [frame, value] : frames) {
        const auto timeOf = [&, at = static_cast<double>(frame)](double later) {
            const double time = output.animated ? (at + later) / output.fps : 0;
            return static_cast<float>(isCoarse ? std::floor(time / tick) * tick : time);
        };
        if (frame > 0 && !frames.contains(frame - 1)) {
            key(timeOf(-instant), value, false);
        }
        key(timeOf(0), value, true);
        if (frame + 1 < output.frames && !frames.contains(frame + 1)) {
            key(timeOf(1 - instant), value, true);
            key(timeOf(1), value, false);
        }
    }
}

/// Adds the nodes of one output to a scene.
class OutputNodes {
public:
    OutputNodes(formats::Scene& scene, const Job& job, const runtime::Output& output)
        : scene_(&scene), job_(&job), output_(&output), meshes_(scene, job) {}

    void add() {
        if (output_->kind == OutputKind::Points) {
            addRoot(addLights(), output_->name);
            return;
        }
        const std::string& lods = job_->choice("lods");
        std::vector<std::vector<Mover>> levels(lods == "none" ? 1 : output_->levels.size());
        for (std::size_t level = 0; level < levels.size(); ++level) {
            for (const Mover& mover : levels[level] = withRigidParts(moversOf(*job_, *output_, level))) {
                std::ranges::for_each(mover.pieces, [&](const Piece& piece) { meshes_.expect(*piece.forms[0]); });
            }
        }
        SceneNode root;
        for (std::size_t level = 0; level < levels.size(); ++level) {
            const std::size_t node = addMover(levels[level], 0);
            scene_->nodes[node].name =
                levels.size() > 1 ? fmt::format("{}_LOD{}", output_->name, level) : output_->name + "_model";
            (level == 0 || lods == "names" ? root.children : scene_->nodes[root.children[0]].lods).push_back(node);
            scene_->nodes[root.children[0]].coverages.push_back(
                level + 1 < levels.size() ? coverageAt(output_->levels[level + 1].distance) : 0);
        }
        if (job_->flag("collision") && !output_->animated && output_->bounds) {
            root.children.push_back(addCollision());
        }
        addRoot(std::move(root), output_->name);
    }

private:
    std::size_t push(SceneNode node) {
        scene_->nodes.push_back(std::move(node));
        return scene_->nodes.size() - 1;
    }

    void addRoot(SceneNode root, const std::string& name) {
        root.name = name;
        root.tracks["translation"] = {{0}, {}};
        append(root.tracks["translation"].values, vec3(output_->origin[0], output_->origin[1], output_->origin[2]));
        scene_->roots.push_back(push(std::move(root)));
    }

    /// The share of a 60 degree view's height that it fills.
    float coverageAt(float distance) const {
        const float radius =
            output_->bounds ? glm::distance(toVector(output_->bounds->min), toVector(output_->bounds->max)) / 2 : 0;
        return std::min(1.732F * radius / (radius + distance), 1.0F);
    }

    /// glTF cannot hide a node, so it shrinks to nothing.
    SceneNode posed(const std::map<std::size_t, Pose>& poses, const Pose& inner) const {
        SceneNode node;
        vec4 before = noRotation;
        forEachKey(poses, *output_, scene_->isCompressed, [&](float time, const Pose& own, bool isThere) {
            const Pose pose = composed(own, inner);
            before = glm::dot(before, pose.rotation) < 0 ? -pose.rotation : pose.rotation;
            append(node.tracks["translation"].values, pose.translation);
            append(node.tracks["rotation"].values, before);
            append(node.tracks["scale"].values, isThere ? pose.scale : vec3(0));
            std::ranges::for_each(node.tracks, [&](auto& track) { track.second.times.push_back(time); });
        });
        return node;
    }

    SceneNode shown(const Piece& piece, const std::map<std::size_t, Pose>& poses) {
        const SceneMeshes::Added& mesh = meshes_.add(piece.forms);
        SceneNode node = posed(poses, mesh.unpack);
        node.mesh = mesh.index;
        for (const auto& [frame, form] : piece.forms.size() > 1 ? piece.shown : decltype(piece.shown)()) {
            SceneTrack& weights = node.tracks["weights"];
            weights.times.push_back(static_cast<float>(static_cast<double>(frame) / output_->fps));
            for (std::size_t target = 1; target < piece.forms.size(); ++target) {
                weights.values.push_back(target == form ? 1 : 0);
            }
        }
        return node;
    }

    bool isLeaf(const Mover& mover) const {
        return mover.children.empty() && mover.pieces.size() == 1 && mover.pieces[0].shown.size() == mover.poses.size();
    }

    bool standsStill(const Mover& mover) const {
        const Pose& first = mover.poses.begin()->second;
        return isLeaf(mover) && mover.pieces[0].forms.size() == 1 && mover.poses.size() == output_->frames &&
               std::ranges::all_of(mover.poses, [&](const auto& key) {
                   return key.second.translation == first.translation && key.second.rotation == first.rotation &&
                          key.second.scale == first.scale;
               });
    }

    std::size_t addMover(const std::vector<Mover>& movers, std::size_t index) {
        const Mover& mover = movers[index];
        SceneNode node = isLeaf(mover) ? shown(mover.pieces[0], mover.poses) : posed(mover.poses, {});
        node.name = fmt::format("{}_{}", output_->name, mover.id);
        for (const Piece& piece : isLeaf(mover) ? std::span<const Piece>() : mover.pieces) {
            std::map<std::size_t, Pose> frames;
            std::ranges::for_each(piece.shown, [&](const auto& key) { frames[key.first] = {}; });
            node.children.push_back(push(shown(piece, frames)));
        }
        std::map<std::size_t, SceneNode> crowds;
        for (const std::size_t child : mover.children) {
            if (!job_->flag("instancing") || !standsStill(movers[child])) {
                node.children.push_back(addMover(movers, child));
                continue;
            }
            const SceneMeshes::Added& mesh = meshes_.add(movers[child].pieces[0].forms);
            const Pose pose = composed(movers[child].poses.at(0), mesh.unpack);
            SceneNode& crowd = crowds[mesh.index];
            crowd.mesh = mesh.index;
            append(crowd.instances["TRANSLATION"], pose.translation);
            append(crowd.instances["ROTATION"], pose.rotation);
            append(crowd.instances["SCALE"], pose.scale);
            append(crowd.instances["_COLOR_0"], glm::clamp(movers[child].color, 0.0F, 1.0F));
        }
        for (auto& [mesh, crowd] : crowds) {
            if (std::ranges::min(crowd.instances.at("_COLOR_0")) == 1) {
                crowd.instances.erase("_COLOR_0");
            }
            node.children.push_back(push(std::move(crowd)));
        }
        return push(std::move(node));
    }

    /// Godot takes a name that ends in `-colonly` for a collider.
    std::size_t addCollision() {
        Mesh mesh = realize(modelAt(*job_, *output_, 0, 0));
        mesh = {{mesh.vertices.size, {{"position", mesh.vertices.at("position")}}}, mesh.indices};
        const Mesh simple = simplifiedWithin(mesh, 0.005F * glm::length(boundsOf(mesh.vertices.at("position")).size()));
        SceneNode node =
            shown({{std::make_shared<const Mesh>(simple.triangleCount() > 0 ? simple : mesh)}, {{0, 0}}}, {{0, {}}});
        node.name = output_->name + "_collision-colonly";
        return push(std::move(node));
    }

    SceneNode addLights() {
        struct Lamp {
            std::map<std::size_t, Pose> poses;
            std::map<std::size_t, float> intensities;
            vec3 light{0};
            float range = 0;
        };
        std::map<std::int32_t, Lamp> lamps;
        for (std::size_t frame = 0; frame < output_->frames; ++frame) {
            const Attributes points = attributesIn(job_->frame(*output_, frame)->points);
            const std::array columns{points.get("id"), points.get("position"), points.get("color"),
                                     points.get("intensity"), points.get("range")};
            for (std::size_t row = 0; row < points.size; ++row) {
                Lamp& lamp = lamps[static_cast<std::int32_t>(columns[0].components[0][row])];
                const vec3 light = glm::max(view<3>(columns[2])[row] * columns[3].floats()[row], 0.0F);
                lamp.poses[frame] = {view<3>(columns[1])[row]};
                lamp.intensities[frame] = std::max({light.r, light.g, light.b});
                lamp.light += light / static_cast<float>(output_->frames);
                lamp.range = std::max(lamp.range, columns[4].floats()[row]);
            }
        }
        SceneNode root;
        for (const auto& [id, lamp] : lamps) {
            SceneNode node = posed(lamp.poses, {});
            node.tracks.erase("scale");
            node.name = fmt::format("{}_{}", output_->name, id);
            node.light = scene_->lights.size();
            const float mean = std::max({lamp.light.r, lamp.light.g, lamp.light.b});
            const vec3 color = mean > 0 ? lamp.light / mean : vec3(1);
            SceneTrack& track =
                scene_->lights.emplace_back(formats::SceneLight{{color.r, color.g, color.b}, lamp.range, mean})
                    .intensity;
            forEachKey(lamp.intensities, *output_, scene_->isCompressed,
                       [&](float time, float intensity, bool isThere) {
                           track.times.push_back(time);
                           track.values.push_back(isThere ? intensity : 0);
                       });
            root.children.push_back(push(std::move(node)));
        }
        return root;
    }

    formats::Scene* scene_;
    const Job* job_;
    const runtime::Output* output_;
    SceneMeshes meshes_;
};

Json write(const Job& job) {
    formats::Scene scene = sceneFor(job);
    Json about{{"lodDistances", Json::object()}};
    for (const runtime::Output* output : job.outputs) {
        OutputNodes(scene, job, *output).add();
        scene.seconds = output->animated ? static_cast<float>(output->frames / output->fps) : scene.seconds;
        for (std::size_t level = 0; job.choice("lods") != "none" && level < output->levels.size(); ++level) {
            about["lodDistances"][output->name].push_back(toJson(vec3(output->levels[level].distance))[0]);
        }
    }
    job.write(job.stem + ".glb", formats::writeScene(scene));
    return about;
}

}  // namespace

Format gltfFormat() {
    namespace port = graphs::port;
    return {"gltf",
            [](const runtime::Output& output) {
                return output.kind == OutputKind::Model || output.kind == OutputKind::Terrain ||
                       output.kind == OutputKind::Voxels || output.draw == runtime::Draw::Light;
            },
            write,
            {port::choice("lods", {"none", "names", "msft"},
                          "gltf: further levels as nodes named _LODn, or through MSFT_lod."),
             port::flag("instancing", false, "gltf: EXT_mesh_gpu_instancing for instances that stand still."),
             port::flag("quantize", false, "gltf: KHR_mesh_quantization."),
             port::flag("compress", false, "gltf: that, and EXT_meshopt_compression."),
             port::integer("position_bits", "gltf: of quantized positions.").byDefault(14).within(8, 16),
             port::integer("uv_bits", "gltf: of quantized UVs.").byDefault(12).within(8, 16),
             port::flag("collision", false, "gltf: a simple collision mesh for each still model.")},
            "1 " + formats::glbCodec() + " " + simplifierVersion(),
            true};
}

}  // namespace kiln::exports
