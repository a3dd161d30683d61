#include "support/surface.h"

#include <algorithm>
#include <glm/common.hpp>
#include <map>
#include <set>

namespace kiln::test {
namespace {

/// A position that can be ordered, so that vertices at the same place count as one.
using VertexKey = std::array<double, 3>;
/// The two ends of an edge, with the lesser first.
using EdgeKey = std::array<VertexKey, 2>;

VertexKey vertexKeyOf(Point point) { return {point.x, point.y, point.z}; }

/// Columns 0 to 2 are the axes, and column 3 is the translation.
Point placementColumn(const runtime::Placement& placement, std::size_t column) {
    const float* values = &placement.transform[column * 3];
    return {values[0], values[1], values[2]};
}

bool isMirroring(const runtime::Placement& placement) {
    const Point x = placementColumn(placement, 0);
    const Point y = placementColumn(placement, 1);
    const Point z = placementColumn(placement, 2);
    return glm::dot(x, glm::cross(y, z)) < 0;
}

}  // namespace

Point vectorAt(const runtime::Table& table, const char* name, std::size_t row) {
    const auto values = table.floats(name);
    const std::size_t width = values.size() / table.rows;
    const std::size_t first = row * width;
    const float z = width > 2 ? values[first + 2] : 0;
    return {values[first], values[first + 1], z};
}

Point positionAt(const runtime::Table& table, std::size_t row) { return vectorAt(table, "position", row); }

std::vector<Point> positionsIn(const runtime::Table& table) {
    std::vector<Point> positions(table.rows);
    for (std::size_t row = 0; row < table.rows; ++row) {
        positions[row] = positionAt(table, row);
    }
    return positions;
}

std::vector<float> floatsIn(const runtime::Table& table, const char* name) {
    const auto values = table.floats(name);
    return {values.begin(), values.end()};
}

float largestIn(const runtime::Table& table, const char* name) { return std::ranges::max(table.floats(name)); }

float smallestIn(const runtime::Table& table, const char* name) { return std::ranges::min(table.floats(name)); }

Point placedPoint(const runtime::Placement& placement, Point local) {
    const Point x = placementColumn(placement, 0);
    const Point y = placementColumn(placement, 1);
    const Point z = placementColumn(placement, 2);
    const Point translation = placementColumn(placement, 3);
    return x * local.x + y * local.y + z * local.z + translation;
}

bool near(Point a, Point b, double tolerance) { return glm::distance(a, b) <= tolerance; }

Surface::Surface(const runtime::Frame& frame) {
    runtime::forEachPlacement(
        frame, [&](const runtime::Placement& placement) { addCopy(frame.shapes[placement.shape].mesh, placement); });
}

void Surface::addCopy(const runtime::Mesh& mesh, const runtime::Placement& placement) {
    const bool mirrored = isMirroring(placement);
    for (std::size_t firstIndex = 0; firstIndex < mesh.indexCount(); firstIndex += 3) {
        Triangle local{};
        Triangle placed{};
        for (std::size_t corner = 0; corner < 3; ++corner) {
            local[corner] = positionAt(mesh.vertices, mesh.index(firstIndex + corner));
            placed[corner] = placedPoint(placement, local[corner]);
            min = glm::min(min, placed[corner]);
            max = glm::max(max, placed[corner]);
        }

        // A renderer reverses the winding of a mirrored copy, so that its outside stays outside.
        if (mirrored) {
            std::swap(placed[0], placed[2]);
        }
        triangles.push_back(placed);
        measureNormals(mesh, firstIndex, local);
    }
}

void Surface::measureNormals(const runtime::Mesh& mesh, std::size_t firstIndex, const Triangle& local) {
    const Point facing = glm::cross(local[1] - local[0], local[2] - local[0]);
    const bool hasArea = glm::length(facing) > 1e-12;
    if (!hasArea || mesh.vertices.find("normal") == nullptr) {
        return;
    }

    for (std::size_t corner = 0; corner < 3; ++corner) {
        const Point normal = vectorAt(mesh.vertices, "normal", mesh.index(firstIndex + corner));
        worstNormal = std::min(worstNormal, glm::dot(glm::normalize(facing), normal));
    }
}

double Surface::volume() const {
    double sum = 0;
    for (const auto& [a, b, c] : triangles) {
        sum += glm::dot(a, glm::cross(b, c)) / 6;
    }
    return sum;
}

double Surface::area() const {
    double sum = 0;
    for (const auto& [a, b, c] : triangles) {
        sum += glm::length(glm::cross(b - a, c - a)) / 2;
    }
    return sum;
}

std::size_t Surface::openEdges() const {
    // Each edge counts how many more triangles run along it one way than the other.
    std::map<EdgeKey, int> balance;
    for (const Triangle& triangle : triangles) {
        for (std::size_t corner = 0; corner < 3; ++corner) {
            const VertexKey from = vertexKeyOf(triangle[corner]);
            const VertexKey to = vertexKeyOf(triangle[(corner + 1) % 3]);
            if (from < to) {
                ++balance[{from, to}];
            } else if (to < from) {
                --balance[{to, from}];
            }
        }
    }

    std::size_t open = 0;
    for (const auto& [edge, surplus] : balance) {
        open += static_cast<std::size_t>(std::abs(surplus));
    }
    return open;
}

long Surface::eulerNumber() const {
    std::set<VertexKey> vertices;
    std::set<EdgeKey> edges;
    for (const Triangle& triangle : triangles) {
        for (std::size_t corner = 0; corner < 3; ++corner) {
            const VertexKey from = vertexKeyOf(triangle[corner]);
            const VertexKey to = vertexKeyOf(triangle[(corner + 1) % 3]);
            const EdgeKey edge{std::min(from, to), std::max(from, to)};
            vertices.insert(from);
            edges.insert(edge);
        }
    }
    return static_cast<long>(vertices.size() + triangles.size()) - static_cast<long>(edges.size());
}

std::size_t Surface::trianglesNear(Point centre, double radius) const {
    std::size_t count = 0;
    for (const Triangle& triangle : triangles) {
        if (glm::distance(triangle[0], centre) < radius) {
            ++count;
        }
    }
    return count;
}

}  // namespace kiln::test
