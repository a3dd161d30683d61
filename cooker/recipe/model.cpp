#include "recipe/model.h"

#include "ops/mesh/tangents.h"
#include "ops/path/along.h"
#include "values/cook_error.h"

namespace kiln::recipe {
namespace {

/// Where a recipe's vertex keeps one attribute of a mesh.
struct VertexField {
    const char* attribute;
    std::size_t slot;
    std::size_t width;
};

constexpr std::array<VertexField, 4> vertexFields{{
    {"position", positionSlot, 3},
    {"normal", normalSlot, 3},
    {"tangent", tangentSlot, 3},
    {"uv", uvSlot, 2},
}};

Attributes attributesOfVertices(const std::vector<Vertex>& vertices) {
    Attributes attributes{.size = vertices.size()};
    std::array<float*, vertexFloats> valuesBySlot{};
    for (const VertexField& field : vertexFields) {
        Column& column = attributes.columns[field.attribute];
        column = Column::make(graphs::floatsOfWidth(field.width), vertices.size());
        for (std::size_t component = 0; component < field.width; ++component) {
            valuesBySlot[field.slot + component] = column.editFloats(component);
        }
    }

    for (std::size_t row = 0; row < vertices.size(); ++row) {
        for (std::size_t slot = 0; slot < vertexFloats; ++slot) {
            valuesBySlot[slot][row] = vertices[row].numbers[slot];
        }
    }
    return attributes;
}

}  // namespace

/// A node of a tree of merges. It holds either parts, or two halves that have not been joined yet.
struct Model::Piece {
    explicit Piece(Parts contents = {}) : parts(std::move(contents)), isPath(!parts.runs.empty()) {}
    Piece(const Piece&) = delete;
    Piece& operator=(const Piece&) = delete;
    ~Piece() { releaseHalves(); }

    /// Frees the tree below without recursion, since a chain of merges may be a million long.
    void releaseHalves() {
        std::vector<std::shared_ptr<Piece>> pending = std::exchange(halves, {});
        while (!pending.empty()) {
            const std::shared_ptr<Piece> piece = std::move(pending.back());
            pending.pop_back();
            if (piece.use_count() == 1) {
                for (std::shared_ptr<Piece>& half : piece->halves) {
                    pending.push_back(std::move(half));
                }
                piece->halves.clear();
            }
        }
    }

    /// Gathers the parts of all leaves below, from first to last, into this piece.
    void join(std::uint64_t& work) {
        struct Visit {
            Piece* piece;
            bool canBeTaken;  ///< It comes first and nothing else shares it, so its parts need not be copied.
        };
        std::vector<Visit> pending{{.piece = this, .canBeTaken = true}};
        while (!pending.empty()) {
            const Visit visit = pending.back();
            pending.pop_back();
            if (!visit.piece->halves.empty()) {
                const std::shared_ptr<Piece>& first = visit.piece->halves[0];
                const std::shared_ptr<Piece>& second = visit.piece->halves[1];
                pending.push_back({.piece = second.get(), .canBeTaken = false});
                pending.push_back({.piece = first.get(), .canBeTaken = visit.canBeTaken && first.use_count() == 1});
            } else if (visit.canBeTaken) {
                parts = std::move(visit.piece->parts);
            } else {
                work += visit.piece->vertexCount();
                reserveForJoin();
                parts.append(visit.piece->parts);
            }
        }
        releaseHalves();
    }

    /// The capacity at least doubles, so that a model that is merged and read in a loop is not copied each time.
    void reserveForJoin() {
        if (parts.vertices.capacity() < mergedVertices) {
            parts.vertices.reserve(std::max(mergedVertices, 2 * parts.vertices.size()));
            parts.triangles.reserve(std::max(mergedTriangles, 2 * parts.triangles.size()));
        }
    }

    std::size_t vertexCount() const { return halves.empty() ? parts.vertices.size() : mergedVertices; }
    std::size_t triangleCount() const { return halves.empty() ? parts.triangles.size() : mergedTriangles; }

    Parts parts;
    std::vector<std::shared_ptr<Piece>> halves;
    std::size_t mergedVertices = 0;
    std::size_t mergedTriangles = 0;
    bool isPath;
};

void expectRoom(double vertices, double triangles) {
    constexpr double mostElements = 4e6;
    constexpr double negligibleElements = 1e4;
    constexpr double copiesAtOnce = 4;
    if (vertices > mostElements || triangles > mostElements) {
        throw CookError(
            "a mesh grows too large: the limit is 4,000,000 vertices or triangles on the way, and 1,000,000 in the "
            "result");
    }
    if (vertices + triangles > negligibleElements) {
        expectMemory(copiesAtOnce * (vertices * sizeof(Vertex) + triangles * sizeof(Triangle)));
    }
}

void Parts::append(const Parts& other) {
    const auto firstVertex = static_cast<std::uint32_t>(vertices.size());
    vertices.insert(vertices.end(), other.vertices.begin(), other.vertices.end());
    for (Triangle triangle : other.triangles) {
        for (std::uint32_t& corner : triangle.corners) {
            corner += firstVertex;
        }
        triangles.push_back(triangle);
    }
    for (Path run : other.runs) {
        run.first += firstVertex;
        runs.push_back(run);
    }
}

Model::Model(Parts parts) : piece_(std::make_shared<Piece>(std::move(parts))) {}

Model Model::merged(const Model& first, const Model& second) {
    if (first.vertexCount() == 0) {
        return second;
    }
    if (second.vertexCount() == 0) {
        return first;
    }
    if (first.isPath() != second.isPath()) {
        throw CookError("`merge` cannot join triangles with a path or points",
                        "`extrude` and `placeInstancesAtPoints` make triangles of those");
    }

    Model both;
    Piece& piece = *both.piece_;
    piece.halves = {first.piece_, second.piece_};
    piece.mergedVertices = first.vertexCount() + second.vertexCount();
    piece.mergedTriangles = first.piece_->triangleCount() + second.piece_->triangleCount();
    piece.isPath = first.isPath();
    expectRoom(static_cast<double>(piece.mergedVertices), static_cast<double>(piece.mergedTriangles));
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
    const Parts& parts = read(work);
    if (piece_.use_count() > 1) {
        work += parts.vertices.size();
        piece_ = std::make_shared<Piece>(parts);
    }
    return piece_->parts;
}

Parts partsOf(Mesh mesh) {
    mesh = withTangents(std::move(mesh));
    Parts parts;
    parts.vertices.resize(mesh.vertices.size);
    for (const VertexField& field : vertexFields) {
        const Column& column = mesh.vertices.at(field.attribute);
        for (std::size_t component = 0; component < field.width; ++component) {
            const auto values = column.floats(component);
            for (std::size_t row = 0; row < values.size(); ++row) {
                parts.vertices[row].numbers[field.slot + component] = values[row];
            }
        }
    }

    parts.triangles.resize(mesh.triangleCount());
    for (std::size_t corner = 0; corner < mesh.indices.size(); ++corner) {
        parts.triangles[corner / 3].corners[corner % 3] = mesh.indices[corner];
    }
    return parts;
}

Parts partsOf(const Paths& paths, PathNormals normals) {
    const vec3 up(0, 1, 0);
    const Attributes points = measured(paths, /*up=*/std::nullopt).points;
    Parts parts{.vertices = std::vector<Vertex>(points.size), .runs = paths.runs};
    for (std::size_t row = 0; row < points.size; ++row) {
        const vec3 position = points.positions()[row];
        vec3 normal = up;
        if (normals == PathNormals::AwayFromZ) {
            normal = normalizeOr(position * vec3(1, 1, 0), up);
        }

        Vertex& vertex = parts.vertices[row];
        vertex.set(positionSlot, position);
        vertex.set(normalSlot, normal);
        vertex.set(tangentSlot, points.view<3>("direction")[row]);
        vertex.numbers[uvSlot] = points.at("along").floats()[row];
    }
    return parts;
}

Mesh meshOf(const Parts& parts) {
    Mesh mesh;
    mesh.indices = Indices(parts.triangles.size() * 3);
    std::uint32_t* indices = mesh.indices.edit();
    for (std::size_t triangle = 0; triangle < parts.triangles.size(); ++triangle) {
        std::copy_n(parts.triangles[triangle].corners.begin(), 3, indices + triangle * 3);
    }

    mesh.vertices = attributesOfVertices(parts.vertices);
    for (const auto& [name, column] : mesh.vertices.columns) {
        expectFinite(column, name);
    }

    // The tangents are renamed only after the check, so that its error uses the name that the recipe knows.
    mesh.vertices.columns["direction"] = mesh.vertices.at("tangent");
    mesh.vertices.columns.erase("tangent");
    return mesh;
}

Paths pathsOf(const Parts& parts) {
    const auto count = static_cast<std::uint32_t>(parts.vertices.size());
    const Mesh mesh = meshOf(parts);
    Paths paths;
    paths.points.size = count;
    paths.points.columns["position"] = mesh.vertices.at("position");

    const bool areAllLoose = parts.runs.size() == count;
    if (areAllLoose) {
        paths.runs.push_back({.first = 0, .count = count});
    } else {
        paths.runs = parts.runs;
    }
    return paths;
}

Parts transformed(Parts parts, const Affine& affine) {
    const mat3 forNormals = affine.forNormals();
    const bool onlyTranslates = affine.linear == mat3(1);
    for (Vertex& vertex : parts.vertices) {
        vertex.set(positionSlot, affine.point(vertex.get(positionSlot)));
        if (!onlyTranslates) {
            const vec3 normal = vertex.get(normalSlot);
            const vec3 tangent = vertex.get(tangentSlot);
            vertex.set(normalSlot, normalizeOr(forNormals * normal, normal));
            vertex.set(tangentSlot, normalizeOr(affine.linear * tangent, tangent));
        }
    }

    if (affine.mirrors()) {
        for (Triangle& triangle : parts.triangles) {
            std::swap(triangle.corners[1], triangle.corners[2]);
        }
    }
    return parts;
}

}  // namespace kiln::recipe
