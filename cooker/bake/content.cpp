#include "bake/content.h"

#include <fmt/core.h>

#include "math/parallel.h"
#include "runtime/checksum.h"
#include "values/cook_error.h"

namespace kiln {
namespace {

/// Hashes large arrays side by side, and then their hashes in order.
class ContentHash {
public:
    template <class T>
    void add(const Array<T>& array) {
        arrays_.push_back(std::as_bytes(array.span()));
    }

    void add(const Attributes& elements) {
        labels.write<std::uint64_t>(elements.size);
        for (const auto& [name, column] : elements.columns) {
            labels.text(name);
            labels.write<Type>(column.type);
            std::for_each_n(column.components.begin(), column.width(), [&](const Words& words) { add(words); });
        }
    }

    void add(const Mesh& mesh) {
        add(mesh.vertices);
        add(mesh.indices);
        add(mesh.triangleMaterials);
        add(mesh.triangleLevels);
        for (const MaterialRef& material : mesh.materials) {
            labels.text(material.name);
        }
    }

    std::string finish() {
        std::vector<std::string> hashes(arrays_.size());
        const bool small = std::ranges::all_of(arrays_, [](runtime::ByteSpan bytes) { return bytes.size() < 65536; });
        parallelFor(
            arrays_.size(), [&](std::size_t at) { hashes[at] = runtime::fingerprint(arrays_[at]); }, small ? 64 : 1);
        std::ranges::for_each(hashes, [&](const std::string& hash) { labels.text(hash); });
        return runtime::fingerprint(labels.bytes());
    }

    runtime::ByteWriter labels;

private:
    std::vector<runtime::ByteSpan> arrays_;
};

template <class Part>
std::string hashOf(const Part& part) {
    ContentHash hash;
    hash.add(part);
    return hash.finish();
}

}  // namespace

std::string contentOf(const Attributes& elements) { return hashOf(elements); }
std::string contentOf(const Mesh& mesh) { return hashOf(mesh); }
std::string contentOf(const Image& image) { return hashOf(Attributes{image.width, {{"color", image.color}}}); }

std::string contentOf(const Geometry& geometry) {
    ContentHash hash;
    const std::vector<const Geometry*> shapes = shapesIn(geometry);
    std::map<const Geometry*, std::size_t> numbers;
    for (const Geometry* shape : shapes) {
        numbers.emplace(shape, numbers.size());
    }
    for (const Geometry* shape : shapes) {
        hash.labels.write<std::uint32_t>(shape->contents());
        if (shape->mesh) {
            hash.add(*shape->mesh);
        }
        if (shape->points) {
            hash.add(*shape->points);
        }
        if (shape->paths) {
            hash.add(shape->paths->points);
            for (const Path& run : shape->paths->runs) {
                hash.labels.write<std::uint64_t>(run.count);
                hash.labels.write<std::uint8_t>(run.closed);
            }
        }
        if (shape->instances) {
            hash.add(shape->instances->points);
            hash.add(shape->instances->shapeIndices);
            for (const GeometryPtr& inner : shape->instances->shapes) {
                hash.labels.write<std::uint64_t>(numbers.at(inner.get()));
            }
        }
    }
    return hash.finish();
}

void expectFinite(const Geometry& geometry) {
    for (const Geometry* shape : shapesIn(geometry)) {
        for (const Attributes* elements : shape->elements()) {
            for (const auto& [name, column] : elements->columns) {
                expectFinite(column, name);
            }
        }
    }
}

void expectUniqueIds(const Attributes& elements) {
    if (!elements.has("id")) {
        return;
    }
    const Words& ids = elements.at("id").components[0];
    std::uint32_t descents = 0;
    for (std::size_t row = 1; row < ids.size(); ++row) {
        descents += ids[row] <= ids[row - 1] ? 1U : 0U;
    }
    if (descents == 0) {
        return;
    }
    std::vector<std::uint32_t> sorted(ids.begin(), ids.end());
    std::ranges::sort(sorted);
    if (const auto twice = std::ranges::adjacent_find(sorted); twice != sorted.end()) {
        const auto* first = std::ranges::find(ids, *twice);
        throw CookError(
            fmt::format("duplicate id {}: elements {} and {} both have it", static_cast<std::int32_t>(*twice),
                        first - ids.begin(), std::find(first + 1, ids.end(), *twice) - ids.begin()),
            "a sequence follows elements by `id`, so each needs its own");
    }
}

}  // namespace kiln
