#include <algorithm>

#include "handles.h"

using namespace kiln::c_api;
namespace runtime = kiln::runtime;

namespace kiln::c_api {
namespace {

thread_local std::string lastError;

const kiln_file* textureOf(const std::optional<runtime::Blob>& blob) { return blob ? lend(&*blob) : nullptr; }

kiln_column columnOf(const runtime::Column* column) {
    return column != nullptr
               ? kiln_column{column->name.c_str(), static_cast<kiln_column_type>(column->type), column->bytes.data()}
               : kiln_column{};
}

}  // namespace

kiln_status fail(const runtime::Error& error) {
    lastError = error.message;
    return statusOf(error);
}

runtime::Params paramsOf(const kiln_param* params, std::size_t count) {
    runtime::Params all;
    for (const kiln_param& param : std::span(params, count)) {
        runtime::Param& value = all[param.name] = param.text != nullptr ? param.text : "";
        value.numbers.assign(param.numbers,
                             param.numbers + (param.text != nullptr ? 0 : std::min<std::size_t>(param.count, 4)));
    }
    return all;
}

void copyBounds(const runtime::Bounds& bounds, float* corners) {
    std::ranges::copy(bounds.max, std::ranges::copy(bounds.min, corners).out);
}

}  // namespace kiln::c_api

const char* kiln_last_error() { return lastError.c_str(); }

kiln_status kiln_library_open(const char* cache_or_pack, kiln_library** library) {
    return deliver([&] { return runtime::Library::open(cache_or_pack); },
                   [&](auto& opened) { *library = new kiln_library{opened}; });
}

kiln_status kiln_library_open_memory(const void* pack, size_t size, kiln_library** library) {
    return deliver([&] { return runtime::Library::openMemory({{static_cast<const std::byte*>(pack), size}, nullptr}); },
                   [&](auto& opened) { *library = new kiln_library{opened}; });
}

void kiln_library_free(kiln_library* library) { delete library; }

kiln_status kiln_asset_find(const kiln_library* library, const char* name, const kiln_param* params, size_t count,
                            kiln_asset** asset) {
    return deliver([&] { return library->held.find(name, paramsOf(params, count)); },
                   [&](auto& found) { *asset = new kiln_asset{found}; });
}

void kiln_asset_free(kiln_asset* asset) { delete asset; }
const char* kiln_asset_digest(const kiln_asset* asset) { return asset->held.digest().c_str(); }

const kiln_output* kiln_asset_output_at(const kiln_asset* asset, size_t index) {
    return index < asset->held.outputs().size() ? lend(&asset->held.outputs()[index]) : nullptr;
}

const kiln_output* kiln_asset_output(const kiln_asset* asset, const char* name) {
    return lend(asset->held.output(name));
}

kiln_status kiln_asset_frame(const kiln_asset* asset, const char* output, size_t index, size_t level,
                             const kiln_frame** frame, kiln_hold** hold) {
    return deliver([&] { return asset->held.frame(output, index, level); },
                   [&](const runtime::FramePtr& read) {
                       *hold = new kiln_hold{read};
                       *frame = lend(read.get());
                   });
}

kiln_status kiln_asset_file(const kiln_asset* asset, const kiln_file* file, const void** bytes, size_t* size,
                            kiln_hold** hold) {
    if (file == nullptr) {
        return fail({runtime::ErrorCode::BadArgument, "the file is NULL"});
    }
    return deliver([&] { return asset->held.file(own(file)); },
                   [&](const runtime::FileBytes& read) {
                       *hold = new kiln_hold{read.storage};
                       *bytes = read.bytes.data();
                       *size = read.bytes.size();
                   });
}

void kiln_hold_free(kiln_hold* hold) { delete hold; }

kiln_output_info kiln_output_describe(const kiln_output* output) {
    const runtime::Output& from = own(output);
    kiln_output_info info{from.name.c_str(),
                          static_cast<kiln_output_kind>(from.kind),
                          static_cast<kiln_draw>(from.draw),
                          from.animated,
                          from.loop,
                          from.frames,
                          from.fps,
                          {from.origin[0], from.origin[1], from.origin[2]},
                          from.bounds.has_value(),
                          {},
                          from.levels.size(),
                          from.materials.size(),
                          {}};
    copyBounds(from.bounds.value_or(runtime::Bounds()), info.bounds);
    std::ranges::copy(from.grid ? std::array{from.grid->columns, 1U, from.grid->rows}
                                : from.lattice.value_or(runtime::Lattice()).samples,
                      info.samples);
    if (from.cells) {
        info.cell_edge = from.cells->edge;
        std::ranges::copy(from.cells->corner, info.cell_corner);
        std::ranges::transform(from.cells->size, info.samples,
                               [](std::int32_t count) { return static_cast<std::uint32_t>(count); });
    }
    return info;
}

kiln_level kiln_output_level(const kiln_output* output, size_t index) {
    const auto& levels = own(output).levels;
    return index < levels.size() ? kiln_level{levels[index].distance, levels[index].error, levels[index].triangles,
                                              lend(&levels[index].file)}
                                 : kiln_level{};
}

kiln_material kiln_output_material(const kiln_output* output, size_t index) {
    if (index >= own(output).materials.size()) {
        return {};
    }
    const runtime::Material& from = own(output).materials[index];
    return {from.name.c_str(),
            {from.color[0], from.color[1], from.color[2], from.color[3]},
            {from.emission[0], from.emission[1], from.emission[2]},
            from.metallic,
            from.roughness,
            from.cutoff,
            from.normalScale,
            static_cast<kiln_blend>(from.blend),
            from.doubleSided,
            textureOf(from.colorTexture),
            textureOf(from.metallicRoughnessTexture),
            textureOf(from.normalTexture),
            textureOf(from.occlusionTexture),
            textureOf(from.emissionTexture)};
}

float kiln_output_palette(const kiln_output* output, uint8_t slot, float color[4]) {
    const runtime::PaletteEntry entry =
        slot < own(output).palette.size() ? own(output).palette[slot] : runtime::PaletteEntry();
    std::ranges::copy(entry.color, color);
    return entry.glow;
}

size_t kiln_output_level_at(const kiln_output* output, float distance) { return own(output).levelAt(distance); }

void kiln_output_sample_field(const kiln_output* output, const kiln_frame* frame, const float place[3], float wind[3]) {
    std::ranges::copy(runtime::sampleField(own(output), own(frame), {place[0], place[1], place[2]}), wind);
}

const kiln_table* kiln_frame_points(const kiln_frame* frame) { return lend(&own(frame).points); }
kiln_bricks kiln_frame_bricks(const kiln_frame* frame) {
    const runtime::Frame& from = own(frame);
    kiln_bricks bricks{from.bricks.size(),
                       reinterpret_cast<const int32_t*>(from.bricks.data()),
                       lend(&from.cells),
                       from.slots.data(),
                       {}};
    std::ranges::copy(from.dirty.max, std::ranges::copy(from.dirty.min, bricks.dirty).out);
    return bricks;
}

size_t kiln_frame_shape_count(const kiln_frame* frame) { return own(frame).shapes.size(); }

kiln_shape kiln_frame_shape(const kiln_frame* frame, size_t index) {
    static_assert(sizeof(kiln_part) == sizeof(runtime::Part));
    if (index >= own(frame).shapes.size()) {
        return {};
    }
    const auto& [mesh, instances, instanceShapes] = own(frame).shapes[index];
    return {lend(&mesh.vertices),
            mesh.indexBytes.data(),
            mesh.indexSize,
            mesh.indexCount(),
            reinterpret_cast<const kiln_part*>(mesh.parts.data()),
            mesh.parts.size(),
            lend(&instances),
            instanceShapes.data()};
}

kiln_status kiln_frame_placements(const kiln_frame* frame,
                                  void (*visit)(void*, size_t, const float[12], const float[4]), void* user) {
    return deliver([&] { return runtime::Result(frame); },
                   [&](const kiln_frame* whole) {
                       runtime::forEachPlacement(own(whole), [&](const runtime::Placement& copy) {
                           visit(user, copy.shape, copy.transform.data(), copy.color.data());
                       });
                   });
}

size_t kiln_table_rows(const kiln_table* table) { return own(table).rows; }
size_t kiln_table_column_count(const kiln_table* table) { return own(table).columns.size(); }

kiln_column kiln_table_column_at(const kiln_table* table, size_t index) {
    return columnOf(index < own(table).columns.size() ? &own(table).columns[index] : nullptr);
}

kiln_column kiln_table_column(const kiln_table* table, const char* name) { return columnOf(own(table).find(name)); }
