#include "support/surface.h"

#include <glm/common.hpp>
#include <map>
#include <set>

namespace kiln::test {
namespace {

using Key = std::array<double, 3>;

Key keyOf(Point point) { return {point.x, point.y, point.z}; }

}  // namespace

Point vectorAt(const runtime::Table& table, const char* name, std::size_t row) {
    const auto values = table.floats(name);
    const std::size_t width = values.size() / table.rows;
    return {values[row * width], values[row * width + 1], width > 2 ? values[row * width + 2] : 0};
}

Surface::Surface(const runtime::Frame& frame) {
    runtime::forEachPlacement(frame, [&](const runtime::Placement& placement) {
        const runtime::Mesh& mesh = frame.shapes[placement.shape].mesh;
        const auto axis = [&](std::size_t at) {
            return Point(placement.transform[at * 3], placement.transform[at * 3 + 1], placement.transform[at * 3 + 2]);
        };
        const bool mirrored = glm::dot(axis(0), glm::cross(axis(1), axis(2))) < 0;
        for (std::size_t first = 0; first < mesh.indexCount(); first += 3) {
            std::array<Point, 3> local{};
            std::array<Point, 3>& placed = triangles.emplace_back();
            for (std::size_t corner = 0; corner < 3; ++corner) {
                const Point p = local[corner] = vectorAt(mesh.vertices, "position", mesh.index(first + corner));
                const Point world = placed[mirrored ? 2 - corner : corner] =
                    axis(0) * p.x + axis(1) * p.y + axis(2) * p.z + axis(3);
                min = glm::min(min, world);
                max = glm::max(max, world);
            }
            const Point facing = glm::cross(local[1] - local[0], local[2] - local[0]);
            for (std::size_t corner = 0;
                 corner < 3 && glm::length(facing) > 1e-12 && mesh.vertices.find("normal") != nullptr; ++corner) {
                worstNormal = std::min(
                    worstNormal,
                    glm::dot(glm::normalize(facing), vectorAt(mesh.vertices, "normal", mesh.index(first + corner))));
            }
        }
    });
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
    std::map<std::pair<Key, Key>, int> balance;
    for (const auto& triangle : triangles) {
        for (std::size_t corner = 0; corner < 3; ++corner) {
            const Key from = keyOf(triangle[corner]);
            const Key to = keyOf(triangle[(corner + 1) % 3]);
            balance[std::minmax(from, to)] += from < to ? 1 : from > to ? -1 : 0;
        }
    }
    std::size_t open = 0;
    for (const auto& [edge, surplus] : balance) {
        open += static_cast<std::size_t>(std::abs(surplus));
    }
    return open;
}

long Surface::eulerNumber() const {
    std::set<Key> vertices;
    std::set<std::pair<Key, Key>> edges;
    for (const auto& triangle : triangles) {
        for (std::size_t corner = 0; corner < 3; ++corner) {
            vertices.insert(keyOf(triangle[corner]));
            edges.insert(std::minmax({keyOf(triangle[corner]), keyOf(triangle[(corner + 1) % 3])}));
        }
    }
    return static_cast<long>(vertices.size() + triangles.size()) - static_cast<long>(edges.size());
}

}  // namespace kiln::test
