#include "recipe/model.h"

#include "ops/mesh/tangents.h"
#include "ops/path/along.h"
#include "values/cook_error.h"

namespace kiln::recipe {

struct Model::Piece {
    explicit Piece(Parts own = {}) : parts(std::move(own)) {}
    Piece(const Piece&) = delete;
    Piece& operator=(const Piece&) = delete;
    ~Piece() { release(); }

    /// Without recursion, since a chain may be a million long.
    void release() {
        std::vector<std::shared_ptr<Piece>> rest = std::exchange(halves, {});
        while (!rest.empty()) {
            const std::shared_ptr<Piece> last = std::move(rest.back());
            rest.pop_back();
            if (last.use_count() == 1) {
                std::ranges::move(std::exchange(last->halves, {}), std::back_inserter(rest));
            }
        }
    }

    void join(std::uint64_t& work) {
        for (std::vector<std::pair<Piece*, bool>> rest{{this, true}}; !rest.empty();) {
            const auto [piece, isOnlyOurs] = rest.back();
            rest.pop_back();
            if (!piece->halves.empty()) {
                rest.emplace_back(piece->halves[1].get(), false);
                rest.emplace_back(piece->halves[0].get(), isOnlyOurs && piece->halves[0].use_count() == 1);
            } else if (isOnlyOurs) {
                parts = std::move(piece->parts);
            } else {
                work += piece->vertexCount();
                if (parts.vertices.capacity() < vertices) {
                    parts.vertices.reserve(std::max(vertices, 2 * parts.vertices.size()));
                    parts.triangles.reserve(std::max(triangles, 2 * parts.triangles.size()));
                }
                parts.append(piece->parts);
            }
        }
        release();
    }

    std::size_t vertexCount() const { return halves.empty() ? parts.vertices.size() : vertices; }
    std::size_t triangleCount() const { return halves.empty() ? parts.triangles.size() : triangles; }

    Parts parts;
    std::vector<std::shared_ptr<Piece>> halves;  ///< Two, until they are joined into `parts`.
    std::size_t vertices = 0;
    std::size_t triangles = 0;
    bool isPath = !parts.runs.empty();
};

void expectRoom(double vertices, double triangles) {
    if (vertices > 4e6 || triangles > 4e6) {
        throw CookError(
            "a mesh grows too large: the limit is 4,000,000 vertices or triangles on the way, and 1,000,000 in the "
            "result");
    }
    if (vertices + triangles > 1e4) {
        expectMemory(4 * (vertices * sizeof(Vertex) + triangles * sizeof(Triangle)));
    }
}

void Parts::append(const Parts& other) {
    const auto first = static_cast<std::uint32_t>(vertices.size());
    vertices.insert(vertices.end(), other.vertices.begin(), other.vertices.end());
    for (Triangle triangle : other.triangles) {
        std::ranges::for_each(triangle.corners, [&](std::uint32_t& corner) { corner += first; });
        triangles.push_back(triangle);
    }
    std::ranges::transform(other.runs, std::back_inserter(runs),
                           [&](const Path& run) { return Path{run.first + first, run.count, run.closed}; });
}

Model::Model(Parts parts) : piece_(std::make_shared<Piece>(std::move(parts))) {}

Model Model::merged(const Model& first, const Model& second) {
    if (first.vertexCount() == 0 || second.vertexCount() == 0) {
        return first.vertexCount() == 0 ? second : first;
    }
    if (first.isPath() != second.isPath()) {
        throw CookError("`merge` cannot join triangles with a path or points",
                        "`extrude` and `placeInstancesAtPoints` make triangles of those");
    }
    Model both;
    Piece& piece = *both.piece_;
    piece.halves = {first.piece_, second.piece_};
    piece.vertices = first.vertexCount() + second.vertexCount();
    piece.triangles = first.piece_->triangleCount() + second.piece_->triangleCount();
    piece.isPath = first.isPath();
    expectRoom(static_cast<double>(piece.vertices), static_cast<double>(piece.triangles));
    return both;
}

std::size_t Model::vertexCount() const { return piece_->vertexCount(); }
bool Model::isPath() const { return piece_->isPath; }

const Parts& Model::read(std::uint64_t& work) const {
    if (!piece_->halves.empty()) {
        piece_->join(work);
    }
    return piece_->parts;
}

Parts& Model::edit(std::uint64_t& work) {
    if (const Parts& parts = read(work); piece_.use_count() > 1) {
        work += parts.vertices.size();
        piece_ = std::make_shared<Piece>(parts);
    }
    return piece_->parts;
}

Parts partsOf(Mesh mesh) {
    mesh = withTangents(std::move(mesh));
    Parts parts{std::vector<Vertex>(mesh.vertices.size), std::vector<Triangle>(mesh.triangleCount()), {}};
    for (std::size_t slot = 0; slot < vertexFloats; ++slot) {
        const auto values =
            mesh.vertices.at(std::array{"position", "normal", "tangent", "uv"}.at(slot / 3)).floats(slot % 3);
        for (std::size_t row = 0; row < values.size(); ++row) {
            parts.vertices[row].numbers[slot] = values[row];
        }
    }
    for (std::size_t corner = 0; corner < mesh.indices.size(); ++corner) {
        parts.triangles[corner / 3].corners[corner % 3] = mesh.indices[corner];
    }
    return parts;
}

Parts partsOf(const Paths& paths, bool isRound) {
    const Attributes points = measured(paths, std::nullopt).points;
    Parts parts{std::vector<Vertex>(points.size), {}, paths.runs};
    for (std::size_t row = 0; row < points.size; ++row) {
        Vertex& vertex = parts.vertices[row];
        vertex.set(0, points.positions()[row]);
        vertex.set(normalSlot, normalizeOr(isRound ? vertex.get(0) * vec3(1, 1, 0) : vec3(0), {0, 1, 0}));
        vertex.set(tangentSlot, points.view<3>("direction")[row]);
        vertex.numbers[uvSlot] = points.at("along").floats()[row];
    }
    return parts;
}

Mesh meshOf(const Parts& parts) {
    Mesh mesh{{parts.vertices.size(), {}}, Indices(parts.triangles.size() * 3)};
    std::array<float*, vertexFloats> columns{};
    for (std::size_t slot = 0; slot < vertexFloats; ++slot) {
        Column& column = mesh.vertices.columns[std::array{"position", "normal", "tangent", "uv"}.at(slot / 3)];
        column = slot % 3 == 0 ? Column::make(graphs::floatsOfWidth(slot == uvSlot ? 2 : 3), parts.vertices.size())
                               : std::move(column);
        columns[slot] = column.editFloats(slot % 3);
    }
    for (std::size_t row = 0; row < parts.vertices.size(); ++row) {
        for (std::size_t slot = 0; slot < vertexFloats; ++slot) {
            columns[slot][row] = parts.vertices[row].numbers[slot];
        }
    }
    std::ranges::for_each(mesh.vertices.columns, [](const auto& column) { expectFinite(column.second, column.first); });
    mesh.vertices.columns["direction"] = mesh.vertices.columns.extract("tangent").mapped();
    for (std::uint32_t* out = mesh.indices.edit(); const Triangle& triangle : parts.triangles) {
        out = std::ranges::copy(triangle.corners, out).out;
    }
    return mesh;
}

Paths pathsOf(const Parts& parts) {
    const auto count = static_cast<std::uint32_t>(parts.vertices.size());
    return {{count, {{"position", meshOf(parts).vertices.at("position")}}},
            parts.runs.size() == count ? std::vector<Path>{{0, count, false}} : parts.runs};
}

Parts transformed(Parts parts, const Affine& affine) {
    const mat3 forNormals = affine.forNormals();
    for (Vertex& vertex : parts.vertices) {
        vertex.set(0, affine.point(vertex.get(0)));
        if (affine.linear != mat3(1)) {
            vertex.set(normalSlot, normalizeOr(forNormals * vertex.get(normalSlot), vertex.get(normalSlot)));
            vertex.set(tangentSlot, normalizeOr(affine.linear * vertex.get(tangentSlot), vertex.get(tangentSlot)));
        }
    }
    for (Triangle& triangle : affine.mirrors() ? std::span(parts.triangles) : std::span<Triangle>()) {
        std::swap(triangle.corners[1], triangle.corners[2]);
    }
    return parts;
}

}  // namespace kiln::recipe
