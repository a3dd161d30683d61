// Vertex animation textures. vat.glsl says how they are read.
#include <fmt/core.h>

#include <deque>

#include "common/imported_model.h"
#include "export/scene_meshes.h"
#include "gltf/glb_writer.h"
#include "image/data_image.h"
#include "image/image_file.h"
#include "ops/geo/merge.h"
#include "ops/geo/transform.h"
#include "ops/mesh/shapes.h"
#include "values/cook_error.h"
#include "values/loaded.h"

namespace kiln::exports {
namespace {

constexpr std::string_view shader =
#include "vat_shader.inc"
    ;

/// A value for each element in each frame.
class Textures {
public:
    Textures(const Job& job, std::size_t elements, std::initializer_list<const char*> names)
        : job_(&job),
          width_(std::clamp<std::size_t>(elements, 1, job.number("width"))),
          rows_((std::max<std::size_t>(elements, 1) + width_ - 1) / width_) {
        constexpr std::size_t tallest = 16384;
        if (height() > tallest) {
            throw CookError(fmt::format("{} elements in {} frames need a texture {} high, and GPUs stop at {}",
                                        elements, job.output().frames, height(), tallest),
                            "raise `width`, or bake fewer frames");
        }
        expectMemory(static_cast<double>(width_ * height() * (names.size() + 2) * sizeof(vec4)));
        std::ranges::for_each(names, [&](const char* name) { texels_[name].resize(width_ * height()); });
    }

    void set(const char* name, std::size_t element, std::size_t frame, vec4 value) {
        texels_.at(name)[frame * rows_ * width_ + element] = value;
        auto& [low, high] = ranges_.try_emplace(name, value, value).first->second;
        low = glm::min(low, value);
        high = glm::max(high, value);
    }
    vec2 uvOf(std::size_t element) const {
        return (vec2(glm::uvec2(element % width_, element / width_)) + 0.5F) / vec2(width_, height());
    }

    Json write(const char* mode, Mesh mesh) {
        Json about{{"mode", mode},
                   {"width", width_},
                   {"height", height()},
                   {"rowsPerFrame", rows_},
                   {"mesh", job_->stem + ".vat.glb"},
                   {"shader", job_->stem + ".vat.glsl"}};
        for (auto& [name, texels] : texels_) {
            auto [low, high] = ranges_.try_emplace(name, vec4(0), vec4(0)).first->second;
            low.w = name == "position" ? 0 : low.w;  // Where nothing is there.
            high = glm::mix(high, low + 1.0F, glm::equal(high, low));
            for (vec4& texel : texels) {
                texel = glm::clamp((texel - low) / (high - low), 0.0F, 1.0F);
            }
            const std::string file = fmt::format("{}.vat.{}.exr", job_->stem, name);
            job_->write(file, formats::encodeExr(width_, 4, {&texels[0].x, texels.size() * 4}, !job_->flag("float32")));
            about["textures"][name] = {
                {"file", file}, {"min", {low.x, low.y, low.z, low.w}}, {"max", {high.x, high.y, high.z, high.w}}};
        }
        formats::Scene scene = sceneFor(*job_);
        scene.nodes.push_back({job_->stem});
        scene.roots = {0};
        if (mesh.triangleCount() > 0) {
            scene.nodes[0].mesh = SceneMeshes(scene, *job_).add({std::make_shared<const Mesh>(std::move(mesh))}).index;
        }
        job_->write(about["mesh"], formats::writeScene(scene));
        job_->write(about["shader"],
                    fmt::format("#define KILN_VAT_{}\n{}",
                                std::map<std::string, const char*>{
                                    {"deform", "DEFORM"}, {"rigid", "RIGID"}, {"particles", "PARTICLES"}}
                                    .at(mode),
                                shader));
        return about;
    }

private:
    std::size_t height() const { return rows_ * job_->output().frames; }

    const Job* job_;
    std::size_t width_;
    std::size_t rows_;
    std::map<std::string, std::vector<vec4>> texels_;
    std::map<std::string, std::pair<vec4, vec4>> ranges_;  ///< Of the texels that were set.
};

/// The frames in which something is there.
struct Stay {
    std::size_t first = 0;
    std::size_t last = 0;
    MeshPtr mesh;
    std::size_t slot = 0;
};

/// Returns each slot's mesh. A slot rests for a frame between stays, so that nothing is blended with its last user.
std::vector<MeshPtr> assignSlots(std::vector<Stay*> stays) {
    std::ranges::stable_sort(stays, {}, &Stay::first);
    std::vector<MeshPtr> slots;
    std::map<MeshPtr, std::multimap<std::size_t, std::size_t>> lastUses;
    for (Stay* stay : stays) {
        auto& uses = lastUses[stay->mesh];
        const bool isFree = !uses.empty() && uses.begin()->first + 1 < stay->first;
        stay->slot = isFree ? uses.extract(uses.begin()).mapped() : slots.size();
        slots.insert(slots.end(), isFree ? 0 : 1, stay->mesh);
        uses.emplace(stay->last, stay->slot);
    }
    return slots;
}

Mesh meshOfSlots(const std::vector<MeshPtr>& slots, const Textures& textures) {
    std::vector<Mesh> copies;
    for (const MeshPtr& mesh : slots) {
        const vec2 uv = textures.uvOf(copies.size());
        Attributes& vertices = copies.emplace_back(*mesh).vertices;
        vertices.columns["second uv"] = {Type::Vec2,
                                         {Words(vertices.size, std::bit_cast<std::uint32_t>(uv.x)),
                                          Words(vertices.size, std::bit_cast<std::uint32_t>(uv.y))}};
    }
    return mergeMeshes(copies);
}

Json writeDeforming(const Job& job, const Piece& piece) {
    Mesh mesh = *piece.forms[0];
    Textures textures(job, mesh.vertices.size, {"position", "normal"});
    for (const auto& [frame, form] : piece.shown) {
        const Attributes& vertices = piece.forms[form]->vertices;
        const Column normals = vertices.get("normal");
        const auto rest = mesh.vertices.positions();
        const auto moved = vertices.positions();
        for (std::size_t row = 0; row < vertices.size; ++row) {
            textures.set("position", row, frame, {moved[row] - rest[row], 1});
            textures.set("normal", row, frame, {view<3>(normals)[row], 1});
        }
    }
    const auto uvs = mesh.vertices.create<2>("second uv");
    for (std::size_t row = 0; row < mesh.vertices.size; ++row) {
        uvs.set(row, textures.uvOf(row));
    }
    return textures.write("deform", std::move(mesh));
}

Json writeRigid(const Job& job, std::vector<Mover> movers) {
    std::deque<std::pair<Stay, const Mover*>> bodies;
    std::vector<Stay*> stays;
    // A shader cannot flip a winding, so a mirrored instance has a mirrored mesh and an ordinary scale.
    const Pose mirror{.scale = {-1, 1, 1}};
    std::map<MeshPtr, MeshPtr> mirrorImages;
    const auto meshFor = [&](const MeshPtr& form, const Pose& pose) {
        if (pose.affine().mirrors() && !mirrorImages.contains(form)) {
            mirrorImages[form] = std::make_shared<const Mesh>(transformed(*form, mirror.affine()));
        }
        return pose.affine().mirrors() ? mirrorImages.at(form) : form;
    };
    for (Mover& mover : movers) {
        std::ranges::for_each(mover.poses, [&](auto& key) {
            key.second = composed(movers[mover.parent].poses.at(key.first), key.second);
        });
        mover.color *= &mover == movers.data() ? vec4(1) : movers[mover.parent].color;
        for (const Piece& piece : mover.pieces) {
            for (const auto& [frame, form] : piece.shown) {
                const MeshPtr mesh = meshFor(piece.forms[form], mover.poses.at(frame));
                if (!piece.shown.contains(frame - 1) || stays.back()->mesh != mesh) {
                    stays.push_back(&bodies.emplace_back(Stay{frame, frame, mesh}, &mover).first);
                }
                stays.back()->last = frame;
            }
        }
    }
    const std::vector<MeshPtr> slots = assignSlots(stays);
    Textures textures(job, slots.size(), {"position", "rotation", "scale", "color"});
    for (const auto& [stay, mover] : bodies) {
        for (std::size_t frame = stay.first; frame <= stay.last; ++frame) {
            const Pose& pose = mover->poses.at(frame);
            textures.set("position", stay.slot, frame, {pose.translation, 1});
            textures.set("rotation", stay.slot, frame, pose.rotation);
            textures.set("scale", stay.slot, frame,
                         {pose.affine().mirrors() ? pose.scale * mirror.scale : pose.scale, 1});
            textures.set("color", stay.slot, frame, mover->color);
        }
    }
    return textures.write("rigid", meshOfSlots(slots, textures));
}

Json writeParticles(const Job& job) {
    const runtime::Output& output = job.output();
    Mesh quad = makeGrid(vec2(1), 1, 1);
    std::swap(quad.vertices.columns.at("position").components[1], quad.vertices.columns.at("position").components[2]);
    runtime::Material material = output.materials.at(0);
    material.doubleSided = true;
    quad.materials = {
        {material.name, "", std::make_shared<const formats::ImportedMaterial>(formats::ImportedMaterial{material})}};
    const auto shared = std::make_shared<const Mesh>(std::move(quad));

    std::map<std::int32_t, Stay> particles;
    std::vector<Stay*> stays;
    for (std::size_t frame = 0; frame < output.frames; ++frame) {
        for (const runtime::FramePtr stored = job.frame(output, frame);
             const std::int32_t id : stored->points.ints("id")) {
            const auto [known, isNew] = particles.emplace(id, Stay{frame, frame, shared});
            stays.insert(stays.end(), isNew ? 1 : 0, &known->second);
            known->second.last = frame;
        }
    }
    const std::vector<MeshPtr> slots = assignSlots(stays);
    Textures textures(job, slots.size(), {"position", "shape", "color"});
    for (std::size_t frame = 0; frame < output.frames; ++frame) {
        const Attributes points = attributesIn(job.frame(output, frame)->points);
        const std::array columns{points.get("id"),   points.get("position"), points.get("color"),
                                 points.get("size"), points.get("spin"),     points.get("tail")};
        for (std::size_t row = 0; row < points.size; ++row) {
            const std::size_t slot = particles.at(static_cast<std::int32_t>(columns[0].components[0][row])).slot;
            textures.set("position", slot, frame, {view<3>(columns[1])[row], 1});
            textures.set("color", slot, frame, view<4>(columns[2])[row]);
            textures.set(
                "shape", slot, frame,
                {output.draw == runtime::Draw::Streak ? view<3>(columns[5])[row] : vec3(columns[4].floats()[row], 0, 0),
                 columns[3].floats()[row]});
        }
    }
    Json about = textures.write("particles", meshOfSlots(slots, textures));
    about.update({{"draw", output.draw == runtime::Draw::Streak ? "streak" : "sprite"},
                  {"additive", material.blend == runtime::Blend::Add}});
    return about;
}

Json write(const Job& job) {
    if (job.output().kind == OutputKind::Points) {
        return writeParticles(job);
    }
    std::vector<Mover> movers = moversOf(job, job.output(), 0);
    const bool deforms =
        movers.size() == 1 && movers[0].pieces.size() == 1 && movers[0].pieces[0].shown.size() == job.output().frames;
    return deforms ? writeDeforming(job, movers[0].pieces[0]) : writeRigid(job, std::move(movers));
}

}  // namespace

Format vatFormat() {
    return {"vat",
            [](const runtime::Output& output) {
                return output.animated && (output.kind == OutputKind::Model ||
                                           (output.kind == OutputKind::Points && output.draw <= runtime::Draw::Streak));
            },
            write,
            {graphs::port::integer("width", "vat: of the textures at most; further elements wrap into further rows.")
                 .byDefault(4096)
                 .within(1, 16384),
             graphs::port::flag("float32", false, "vat: full floats in place of half ones.")},
            fmt::format("1 {} {} {}", formats::glbCodec(), formats::pngCodec(), sha256(shader))};
}

}  // namespace kiln::exports
