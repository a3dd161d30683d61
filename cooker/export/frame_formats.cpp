// The formats that hold frames much as Kiln has them.
#include <fmt/core.h>

#include "export/format.h"
#include "ops/image/codec.h"
#include "ops/volume/vdb_grids.h"
#include "ply/ply_writer.h"
#include "runtime/bytes.h"
#include "text/suggest.h"
#include "values/loaded.h"
#include "vox/vox_writer.h"

namespace kiln::exports {
namespace {

template <OutputKind... Kinds>
bool isOf(const runtime::Output& output) {
    return ((output.kind == Kinds) || ...);
}

template <class Encode>
void writeFrames(const Job& job, const char* extension, const Encode& encode) {
    for (std::size_t index = 0; index < job.output().frames; ++index) {
        job.write(job.nameOfFrame(index, extension), encode(*job.frame(job.output(), index), index));
    }
}

Box boxOf(const runtime::Lattice& lattice) { return {toVector(lattice.box.min), toVector(lattice.box.max)}; }
ivec3 samplesOf(const runtime::Lattice& lattice) {
    return {lattice.samples[0], lattice.samples[1], lattice.samples[2]};
}
vec3 stepOf(const runtime::Lattice& lattice) { return boxOf(lattice).size() / vec3(samplesOf(lattice) - 1); }

/// A grid's cells are cubes, so a lattice is sampled anew at its finest step.
Volume volumeOfField(const runtime::Output& output, const runtime::Frame& frame) {
    const Box box = boxOf(*output.lattice);
    const vec3 step = stepOf(*output.lattice);
    const float cell = std::min({step.x, step.y, step.z});
    std::vector<ivec3> bricks = bricksOver({vec3(0), box.size()}, cell);
    const Column centres = centresOf(bricks, cell, box.min);
    Attributes layers{centres.size(), {}};
    const auto winds = layers.create<3>("velocity");
    for (std::size_t row = 0; row < layers.size; ++row) {
        const vec3 centre = view<3>(centres)[row];
        const vec3 held = glm::clamp(centre, box.min, box.max);
        winds.set(row, glm::distance(centre, held) < 1e-3F * cell
                           ? toVector(sampleField(output, frame, {held.x, held.y, held.z}))
                           : vec3(0));
    }
    return {cell, box.min, std::move(bricks), std::move(layers)};
}

Json writeVdb(const Job& job) {
    const runtime::Output& output = job.output();
    const auto volumeAt = [&](const runtime::Frame& frame) {
        return output.lattice ? volumeOfField(output, frame) : volumeIn(output, frame);
    };
    // Readers need the same grids in every frame, also in an empty one.
    std::map<std::string, Type> layers;
    for (std::size_t index = 0; index < output.frames && !output.lattice; ++index) {
        for (const runtime::FramePtr frame = job.frame(output, index);
             const runtime::Column& column : frame->cells.columns) {
            if (holdsFloats(column.type)) {
                layers.emplace(column.name, static_cast<Type>(column.type));
            }
        }
    }
    layers = output.lattice ? decltype(layers){{"velocity", Type::Vec3}} : layers;
    Json about;
    writeFrames(job, "vdb", [&](const runtime::Frame& frame, std::size_t index) {
        Volume volume = volumeAt(frame);
        std::vector<VdbGrid> grids;
        for (const auto& [name, type] : layers) {
            volume.layers.columns[name] = volume.layers.get(name, type);
            grids.push_back(gridOf(volume, name));
            grids.back().components.resize(type == Type::Float ? 1 : 3, std::vector<float>(volume.layers.size));
        }
        about = {{"cell", toJson(vec3(volume.cell))[0]}, {"grids", graphs::namesIn(layers)}};
        return openVdb().write(grids, sha256(fmt::format("{} {}", output.levels[0].file.digest, index)).substr(0, 32),
                               output.fps);
    });
    return about;
}

Json writeVox(const Job& job) {
    const runtime::Output& output = job.output();
    std::array<formats::VoxColor, 256> palette{};
    for (std::size_t slot = 0; slot < palette.size(); ++slot) {
        const runtime::PaletteEntry entry =
            slot < output.palette.size() ? output.palette[slot] : runtime::PaletteEntry();
        palette[slot] = {srgbBytes({entry.color[0], entry.color[1], entry.color[2], entry.color[3]}), entry.glow};
    }
    job.write(job.stem + ".vox",
              formats::writeVox(
                  output.cells->size, output.frames,
                  [&](std::size_t index) { return runtime::voxelsOf(*job.frame(output, index)); }, palette));
    return {{"cell", toJson(vec3(output.cells->edge))[0]},
            {"size", output.cells->size},
            {"corner", toJson(toVector(output.cells->corner))}};
}

/// A field as an engine has it. Its vectors stand in the middles of cells, so the box is half a step larger.
struct EngineField {
    /// `axes` takes Kiln's vectors to the engine's: each column has one entry.
    EngineField(const runtime::Lattice& lattice, const mat3& axes) : toEngine(axes), samples(samplesOf(lattice)) {
        const Box own = boxOf(lattice);
        box.add(axes * (own.min - stepOf(lattice) / 2.0F));
        box.add(axes * (own.max + stepOf(lattice) / 2.0F));
        turn = {glm::sign(axes[0]), glm::sign(axes[1]), glm::sign(axes[2])};
        counts = glm::abs(turn * vec3(samples));
    }

    /// With the engine's X fastest.
    template <class Visit>
    void forEachVector(const runtime::Frame& frame, const Visit& visit) const {
        const auto winds = frame.points.floats("velocity");
        forEachPlace(ivec3(0), counts - 1, [&](ivec3 place) {
            const ivec3 own = (vec3(place) - vec3(counts - 1) / 2.0F) * turn + vec3(samples - 1) / 2.0F;
            const std::size_t at = CellGrid{{}, 1, samples}.indexOf(own) * 3;
            visit(toEngine * vec3(winds[at], winds[at + 1], winds[at + 2]) + 0.0F);
        });
    }

    Json about(const char* space) const {
        return {{"space", space},
                {"size", {counts.x, counts.y, counts.z}},
                {"min", toJson(box.min)},
                {"max", toJson(box.max)}};
    }

    mat3 toEngine;
    mat3 turn{1};
    ivec3 samples;
    ivec3 counts{0};
    Box box;
};

Json writeFga(const Job& job) {
    const EngineField field(*job.output().lattice, {{100, 0, 0}, {0, 0, 100}, {0, 100, 0}});
    writeFrames(job, "fga", [&](const runtime::Frame& frame, std::size_t) {
        std::string text;
        const auto line = [&](vec3 numbers) {
            text += fmt::format("{:.4f},{:.4f},{:.4f},\n", numbers.x, numbers.y, numbers.z);
        };
        text += fmt::format("{},{},{},\n", field.counts.x, field.counts.y, field.counts.z);
        line(field.box.min);
        line(field.box.max);
        field.forEachVector(frame, line);
        return text;
    });
    return field.about("Unreal: centimetres, with Kiln's Y as Z and Z as Y");
}

Json writeVf(const Job& job) {
    const EngineField field(*job.output().lattice, {{-1, 0, 0}, {0, 1, 0}, {0, 0, 1}});
    writeFrames(job, "vf", [&](const runtime::Frame& frame, std::size_t) {
        runtime::ByteWriter file;
        file.append(runtime::bytesOf("VF_V"));
        file.write<glm::vec<3, std::uint16_t>>(field.counts);
        field.forEachVector(frame, [&](vec3 wind) { file.write<vec3>(wind); });
        return std::string(runtime::textOf(file.bytes()));
    });
    return field.about("Unity: metres, with X mirrored");
}

Json writePly(const Job& job) {
    writeFrames(job, "ply", [](const runtime::Frame& frame, std::size_t) {
        const auto colors = frame.points.floats("color");
        std::vector<std::uint8_t> srgb;
        for (std::size_t at = 0; at < colors.size(); at += 4) {
            std::ranges::copy(srgbBytes({colors[at], colors[at + 1], colors[at + 2], colors[at + 3]}),
                              std::back_inserter(srgb));
        }
        return formats::writePly(frame.points, srgb);
    });
    return {
        {"draw", std::array{"sprite", "streak", "ribbon", "light"}.at(static_cast<std::size_t>(job.output().draw))}};
}

}  // namespace

std::vector<Format> frameFormats() {
    return {{"vdb", isOf<OutputKind::Volume, OutputKind::Field>, writeVdb, {}, "1 " + openVdbVersion()},
            {"vox", isOf<OutputKind::Voxels>, writeVox},
            {"fga", isOf<OutputKind::Field>, writeFga},
            {"vf", isOf<OutputKind::Field>, writeVf},
            {"ply", isOf<OutputKind::Points>, writePly}};
}

}  // namespace kiln::exports
