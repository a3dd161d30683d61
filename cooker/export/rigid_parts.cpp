#include "export/rigid_parts.h"

#include <set>

#include "ops/geo/transform.h"
#include "ops/mesh/normals.h"
#include "ops/mesh/parts.h"
#include "ops/mesh/select.h"

namespace kiln::exports {
namespace {

using Point = glm::dvec3;

/// Some vertices of one form, about their mean.
struct Cloud {
    Point centre{0};
    std::vector<Point> points;
    double radius = 0;  ///< The root of the mean square.

    Cloud(const Mesh& form, std::span<const std::uint32_t> rows) {
        const auto count = static_cast<double>(rows.size());
        for (const auto positions = form.vertices.positions(); const std::uint32_t row : rows) {
            centre += points.emplace_back(positions[row]) / count;
        }
        for (Point& point : points) {
            point -= centre;
            radius += glm::dot(point, point) / count;
        }
        radius = std::sqrt(radius);
    }

    glm::dmat3 axesThrough(std::size_t first, std::size_t second) const {
        const Point x = glm::normalize(points[first]);
        const Point z = glm::normalize(glm::cross(x, points[second]));
        return {x, glm::cross(z, x), z};
    }

    template <class Measure>
    std::size_t furthestBy(const Measure& measure) const {
        return static_cast<std::size_t>(std::ranges::max_element(points, {}, measure) - points.begin());
    }
};

std::optional<Mover> asMover(const Piece& piece, std::span<const std::uint32_t> triangles) {
    const Mesh part = withTriangles(*piece.forms[0], triangles);
    const std::set<std::uint32_t> used(part.indices.begin(), part.indices.end());
    const std::vector rows(used.begin(), used.end());
    const Cloud rest(part, rows);
    const std::size_t first = rest.furthestBy([](Point point) { return glm::length(point); });
    const std::size_t second =
        rest.furthestBy([&](Point point) { return glm::length(glm::cross(rest.points[first], point)); });
    // Room for the rounding of two frames at the default precision, and of the axes that are found from them.
    const double slack = std::min(0.005, rest.radius / 50);
    std::vector<Pose> poses;
    for (const MeshPtr& form : piece.forms) {
        const Cloud now(*form, rows);
        const glm::dmat3 turn = now.axesThrough(first, second) * glm::transpose(rest.axesThrough(first, second));
        const double scale = std::abs(now.radius - rest.radius) < slack / 5 ? 1 : now.radius / rest.radius;
        const auto fits = [&](Point from, Point to) { return glm::distance(turn * from * scale, to) <= slack; };
        if (!std::ranges::equal(rest.points, now.points, fits)) {
            return std::nullopt;
        }
        poses.push_back({now.centre, glm::normalize(rotationFromAxes(turn)), vec3(static_cast<float>(scale))});
    }
    Mover mover;
    Piece& still = mover.pieces.emplace_back();
    still.forms = {
        std::make_shared<const Mesh>(transformed(withoutUnusedVertices(part), Affine{mat3(1), -rest.centre}))};
    for (const auto& [frame, form] : piece.shown) {
        mover.poses[frame] = poses[form];
        still.shown[frame] = 0;
    }
    return mover;
}

/// Empty unless every part is rigid.
std::vector<Mover> partsOf(const Piece& piece) {
    const Mesh& mesh = *piece.forms[0];
    if (auto whole = asMover(piece, rowsWhere(mesh.triangleCount(), [](std::uint32_t) { return true; }).span())) {
        return {std::move(*whole)};
    }
    // Parts that touch in the first form may part later.
    Attributes twice = mesh.vertices;
    twice.columns["later"] = piece.forms[(piece.forms.size() + 1) / 2]->vertices.at("position");
    std::vector<Mover> parts;
    for (const auto& triangles : connectedParts(mesh, firstEqualVertices(twice, {"position", "later"}))) {
        std::optional<Mover> part = asMover(piece, triangles);
        if (!part) {
            return {};
        }
        parts.push_back(std::move(*part));
    }
    return parts;
}

}  // namespace

std::vector<Mover> withRigidParts(std::vector<Mover> movers) {
    for (std::size_t index = 0, count = movers.size(); index < count; ++index) {
        for (Piece& piece : std::exchange(movers[index].pieces, {})) {
            std::vector<Mover> parts = piece.forms.size() > 1 ? partsOf(piece) : std::vector<Mover>();
            for (Mover& part : parts) {
                part.parent = index;
                part.id = static_cast<std::int32_t>(movers.size());
                movers[index].children.push_back(movers.size());
                movers.push_back(std::move(part));
            }
            if (parts.empty()) {
                movers[index].pieces.push_back(std::move(piece));
            }
        }
    }
    return movers;
}

}  // namespace kiln::exports
