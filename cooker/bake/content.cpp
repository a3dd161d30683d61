#include "bake/content.h"

#include <fmt/core.h>
#include <xxhash.h>
#if defined(__x86_64__) && __has_include(<xxh_x86dispatch.h>)
#include <xxh_x86dispatch.h>
#endif

#include <algorithm>
#include <map>

#include "math/parallel.h"
#include "runtime/checksum.h"
#include "values/cook_error.h"

namespace kiln {
namespace {

/// The same as `runtime::fingerprint`. Where xxHash can pick the CPU's widest vectors, it is twice as fast.
std::string fingerprintOfArray(runtime::ByteSpan bytes) {
    const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
    return runtime::toHex(hash.high64) + runtime::toHex(hash.low64);
}

/// Hashes large arrays side by side, and then their hashes in order. The arrays must live until `finish`.
class ContentHasher {
public:
    /// Small values are written here. They are hashed before the hashes of the arrays.
    runtime::ByteWriter& labels() { return labels_; }

    void addArray(runtime::ByteSpan bytes) { arrays_.push_back(bytes); }

    void addAttributes(const Attributes& elements) {
        labels_.write<std::uint64_t>(elements.size);
        for (const auto& [name, column] : elements.columns) {
            labels_.text(name);
            labels_.write<Type>(column.type);
            for (std::size_t component = 0; component < column.width(); ++component) {
                addArray(std::as_bytes(column.components[component].span()));
            }
        }
    }

    void addMesh(const Mesh& mesh) {
        addAttributes(mesh.vertices);
        addArray(std::as_bytes(mesh.indices.span()));
        addArray(std::as_bytes(mesh.triangleMaterials.span()));
        addArray(std::as_bytes(mesh.triangleLevels.span()));
        for (const MaterialRef& material : mesh.materials) {
            labels_.text(material.name);
        }
    }

    void addPaths(const Paths& paths) {
        addAttributes(paths.points);
        for (const Path& run : paths.runs) {
            labels_.write<std::uint64_t>(run.count);
            labels_.write<std::uint8_t>(run.closed);
        }
    }

    std::string finish() {
        std::vector<std::string> hashes(arrays_.size());
        const auto hashArray = [&](std::size_t index) { hashes[index] = fingerprintOfArray(arrays_[index]); };
        parallelFor(arrays_.size(), hashArray, arraysPerTask());

        for (const std::string& hash : hashes) {
            labels_.text(hash);
        }
        return runtime::fingerprint(labels_.bytes());
    }

private:
    /// Only a large array is worth a task of its own.
    std::size_t arraysPerTask() const {
        constexpr std::size_t largeArrayBytes = 65536;
        constexpr std::size_t smallArraysPerTask = 64;
        for (const runtime::ByteSpan bytes : arrays_) {
            if (bytes.size() >= largeArrayBytes) {
                return 1;
            }
        }
        return smallArraysPerTask;
    }

    runtime::ByteWriter labels_;
    std::vector<runtime::ByteSpan> arrays_;
};

bool idsAreAscending(const Words& ids) {
    // The loop counts instead of returning early, so that it can be vectorised.
    std::uint32_t descents = 0;
    for (std::size_t row = 1; row < ids.size(); ++row) {
        descents += static_cast<std::uint32_t>(ids[row] <= ids[row - 1]);
    }
    return descents == 0;
}

}  // namespace

std::string contentOf(const Attributes& elements) {
    ContentHasher hasher;
    hasher.addAttributes(elements);
    return hasher.finish();
}

std::string contentOf(const Mesh& mesh) {
    ContentHasher hasher;
    hasher.addMesh(mesh);
    return hasher.finish();
}

std::string contentOf(const Image& image) {
    // The column's length gives the number of pixels, so the width stands in for the size to tell shapes apart.
    Attributes pixels{.size = image.width};
    pixels.columns["color"] = image.color;
    return contentOf(pixels);
}

std::string contentOf(const Geometry& geometry) {
    const std::vector<const Geometry*> shapes = shapesIn(geometry);
    std::map<const Geometry*, std::size_t> indexOfShape;
    for (std::size_t index = 0; index < shapes.size(); ++index) {
        indexOfShape[shapes[index]] = index;
    }

    ContentHasher hasher;
    for (const Geometry* shape : shapes) {
        const bool hasInstances = shape->instances && !shape->instances->isPlaceholder();
        const graphs::Contents leftOut = hasInstances ? 0 : graphs::holds::instances;
        hasher.labels().write<std::uint32_t>(shape->contents() & ~leftOut);
        if (shape->mesh) {
            hasher.addMesh(*shape->mesh);
        }
        if (shape->points) {
            hasher.addAttributes(*shape->points);
        }
        if (shape->paths) {
            hasher.addPaths(*shape->paths);
        }
        if (hasInstances) {
            hasher.addAttributes(shape->instances->points);
            hasher.addArray(std::as_bytes(shape->instances->shapeIndices.span()));
            for (const GeometryPtr& inner : shape->instances->shapes) {
                hasher.labels().write<std::uint64_t>(indexOfShape.at(inner.get()));
            }
        }
    }
    return hasher.finish();
}

void expectFinite(const Geometry& geometry) {
    for (const Geometry* shape : shapesIn(geometry)) {
        for (const Attributes* elements : shape->elements()) {
            constexpr std::size_t rowsWorthThreads = 262144;
            const std::size_t count = elements->columns.size();
            const auto check = [&](std::size_t index) {
                const auto& [name, column] = *std::next(elements->columns.begin(), static_cast<std::ptrdiff_t>(index));
                expectFinite(column, name);
            };
            parallelFor(count, check, elements->size < rowsWorthThreads ? count + 1 : 1);
        }
    }
}

void expectUniqueIds(const Attributes& elements) {
    if (!elements.has("id")) {
        return;
    }
    const Words& ids = elements.at("id").components[0];
    if (idsAreAscending(ids)) {
        return;
    }

    std::vector<std::uint32_t> sorted(ids.begin(), ids.end());
    std::sort(sorted.begin(), sorted.end());
    const auto duplicate = std::adjacent_find(sorted.begin(), sorted.end());
    if (duplicate == sorted.end()) {
        return;
    }

    const std::uint32_t* first = std::find(ids.begin(), ids.end(), *duplicate);
    const std::uint32_t* second = std::find(first + 1, ids.end(), *duplicate);
    const auto id = static_cast<std::int32_t>(*duplicate);
    throw CookError(
        fmt::format("duplicate id {}: elements {} and {} both have it", id, first - ids.begin(), second - ids.begin()),
        "a sequence follows elements by `id`, so each needs its own");
}

}  // namespace kiln
