#include "ops/reduce/collapse_costs.h"

#include <algorithm>

#include "math/parallel.h"
#include "math/portable.h"
#include "ops/mesh/triangles.h"

namespace kiln {
namespace {

// How much each kind of error counts, beside the same distance from a triangle's plane.
constexpr float normalErrorWeight = 0.25F;
constexpr float uvErrorWeight = 0.5F;
// These weigh the squares.
constexpr float untexturedUvShare = 0.02F;
constexpr float hiddenShare = 0.04F;
constexpr float openEdgeWeight = 4;
constexpr float materialSeamWeight = 1;
constexpr float unmatchedPenalty = 2;

/// The metres that one unit of a set of UVs covers, on average over some of the triangles.
double metresPerUvUnit(const Mesh& mesh, const std::string& attribute) {
    constexpr std::size_t mostSamples = 4096;
    const auto positions = mesh.vertices.positions();
    const auto uvs = mesh.vertices.view<2>(attribute);
    double area = 0;
    double uvArea = 0;
    for (std::size_t triangle = 0; triangle < mesh.triangleCount();
         triangle += mesh.triangleCount() / mostSamples + 1) {
        const auto [a, b, c] = pointsOfTriangle(positions, mesh.indices, triangle);
        const glm::dvec2 origin = uvs[mesh.indices[triangle * 3]];
        const glm::dvec2 toSecond = glm::dvec2(uvs[mesh.indices[triangle * 3 + 1]]) - origin;
        const glm::dvec2 toThird = glm::dvec2(uvs[mesh.indices[triangle * 3 + 2]]) - origin;
        area += glm::length(glm::cross(glm::dvec3(b) - glm::dvec3(a), glm::dvec3(c) - glm::dvec3(a)));
        uvArea += std::abs(toSecond.x * toThird.y - toSecond.y * toThird.x);
    }
    return uvArea > 0 ? std::sqrt(area / uvArea) : 0;
}

float costOfErrors(vec3 way, float distance, float area, float look) {
    // Where nothing else tells edges apart, as on a plane, the shortest go first and leave even triangles.
    constexpr float lengthShare = 1e-6F;
    const float meanDistance = area > 0 ? std::abs(distance) / area : 0;
    // The same distance shows more on a wide patch. Widths are shares of about the mesh's size.
    constexpr float widthWeight = 12;
    return meanDistance * (1 + widthWeight * std::sqrt(area)) + std::abs(look) + lengthShare * glm::dot(way, way);
}

bool hasPointInFan(std::span<const std::uint32_t> sorted, std::uint32_t point) {
    return std::ranges::binary_search(sorted, point);
}

}  // namespace

/// Sets the errors of the wedges at one point after another.
class CollapseCosts::FanMeasurer {
public:
    FanMeasurer(CollapseCosts& costs, const Mesh& source, CollapseMesh& mesh, const ReductionRules& rules,
                std::span<const float> visibility)
        : costs_(&costs), source_(&source), mesh_(&mesh), rules_(&rules), visibility_(visibility) {}

    void measure(std::uint32_t point) {
        mesh_->findFan(point, fan_);
        vec3 normal(0);
        for (const FanTriangle& triangle : fan_) {
            normal += addTriangle(point, triangle);
        }
        mesh_->normals[point] = normalizeOr(normal, vec3(0));
        addEdges(point);
    }

private:
    float seenShareOf(std::size_t triangle) const {
        return visibility_.empty() ? 1 : std::max(visibility_[triangle], hiddenShare);
    }
    float uvShareOf(std::size_t triangle) const {
        return rules_->materials[source_->materialOf(triangle)].isTextured ? 1 : untexturedUvShare;
    }

    /// Returns the triangle's normal, with a length of twice its area.
    vec3 addTriangle(std::uint32_t point, const FanTriangle& triangle) {
        const vec3 toNext = mesh_->positions[triangle.next] - mesh_->positions[point];
        const vec3 toPrevious = mesh_->positions[triangle.previous] - mesh_->positions[point];
        const vec3 areaNormal = glm::cross(toNext, toPrevious);
        const float doubledArea = glm::length(areaNormal);
        constexpr float thinnestShare = 1e-5F;
        if (doubledArea <= thinnestShare * std::max(glm::dot(toNext, toNext), glm::dot(toPrevious, toPrevious))) {
            return vec3(0);
        }

        const std::uint32_t wedge = mesh_->wedgeOfCorner[triangle.corner];
        const vec3 normal = areaNormal / doubledArea;
        constexpr float steepestGround = 0.02F;
        if (normal.y < steepestGround) {
            mesh_->facesUp[point] = 0;
        }
        const float seenArea = doubledArea / 2 * seenShareOf(triangle.corner / 3);
        const float uvArea = seenArea * uvShareOf(triangle.corner / 3);
        WedgeError error = costs_->errors_[wedge];
        error.area += doubledArea / 2;
        error.seenArea += seenArea;
        error.uvArea += uvArea;
        error.distance.addGradient(normal, seenArea);

        // These are the gradients of the weights of the two other corners.
        const vec3 ofNext = glm::cross(toPrevious, normal) / doubledArea;
        const vec3 ofPrevious = glm::cross(normal, toNext) / doubledArea;
        const std::span<WedgeChannel> own = costs_->channelsOf(wedge);
        const std::span<WedgeChannel> atNext = costs_->channelsOf(mesh_->wedgeOfCorner[nextCorner(triangle.corner)]);
        const std::span<WedgeChannel> atPrevious =
            costs_->channelsOf(mesh_->wedgeOfCorner[previousCorner(triangle.corner)]);
        for (std::size_t channel = 0; channel < own.size(); ++channel) {
            const float value = own[channel].value;
            const vec3 gradient =
                ofNext * (atNext[channel].value - value) + ofPrevious * (atPrevious[channel].value - value);
            if (channel < costs_->uvChannelCount_) {
                error.distance.addGradient(gradient, uvArea);
                own[channel].slope.gradient += gradient * uvArea;
            } else {
                error.look.addGradient(gradient, seenArea);
                own[channel].slope.gradient += gradient * seenArea;
            }
        }
        costs_->writableErrors_[wedge] = error;
        return areaNormal;
    }

    /// How much it matters that the edge between two triangles stays in its place.
    float seamWeightOf(std::size_t corner, std::size_t otherCorner) const {
        const std::uint32_t wedge = mesh_->wedgeOfCorner[corner];
        const std::uint32_t other = mesh_->wedgeOfCorner[otherCorner];
        if (wedge == other) {
            return 0;
        }
        float weight = source_->materialOf(corner / 3) != source_->materialOf(otherCorner / 3) ? materialSeamWeight : 0;
        for (std::size_t channel = 0; channel < costs_->channels_.size(); ++channel) {
            const ErrorChannel& kind = costs_->channels_[channel];
            if (costs_->channelsOf(wedge)[channel].value != costs_->channelsOf(other)[channel].value &&
                kind.attribute != "normal") {
                weight = std::max(weight, kind.isUv ? uvShareOf(corner / 3) : materialSeamWeight);
            }
        }
        return weight;
    }

    /// Adds the plane that stands upright on a triangle's edge.
    void addEdgePlane(std::uint32_t point, const FanTriangle& triangle, std::uint32_t end, float weight) {
        const vec3 origin = mesh_->positions[point];
        const vec3 edge = mesh_->positions[end] - origin;
        const vec3 areaNormal =
            glm::cross(mesh_->positions[triangle.next] - origin, mesh_->positions[triangle.previous] - origin);
        const vec3 sideways = normalizeOr(glm::cross(normalizeOr(areaNormal, vec3(0)), edge), vec3(0));
        WedgeError& error = costs_->writableErrors_[mesh_->wedgeOfCorner[triangle.corner]];
        error.distance.addGradient(sideways, weight * error.seenArea / 2);
    }

    void addEdges(std::uint32_t point) {
        // With the fan sorted by each triangle's last point, the neighbour across an edge is found by a search.
        std::ranges::sort(fan_, {},
                          [](const FanTriangle& triangle) { return std::pair(triangle.previous, triangle.corner); });
        nexts_.clear();
        for (const FanTriangle& triangle : fan_) {
            nexts_.push_back(triangle.next);
        }
        std::ranges::sort(nexts_);
        const bool isTangled = std::ranges::adjacent_find(nexts_) != nexts_.end() ||
                               std::ranges::adjacent_find(fan_, {}, &FanTriangle::previous) != fan_.end();

        std::size_t openEdges = 0;
        for (const FanTriangle& triangle : fan_) {
            const auto across = std::ranges::lower_bound(fan_, triangle.next, {}, &FanTriangle::previous);
            if (across == fan_.end() || across->previous != triangle.next) {
                ++openEdges;
                addEdgePlane(point, triangle, triangle.next, openEdgeWeight);
            } else if (const float weight = seamWeightOf(triangle.corner, across->corner); weight > 0) {
                addEdgePlane(point, triangle, triangle.next, weight);
                addEdgePlane(point, *across, triangle.next, weight);
            }
        }
        for (const FanTriangle& triangle : fan_) {
            if (openEdges > 0 && !hasPointInFan(nexts_, triangle.previous)) {
                addEdgePlane(point, triangle, triangle.previous, openEdgeWeight);
            }
        }

        if (isTangled || openEdges > 1 || (openEdges == 1 && !rules_->freesBorders)) {
            mesh_->kinds[point] = PointKind::Locked;
        } else if (openEdges == 1) {
            mesh_->kinds[point] = PointKind::Border;
        }
    }

    CollapseCosts* costs_;
    const Mesh* source_;
    CollapseMesh* mesh_;
    const ReductionRules* rules_;
    std::span<const float> visibility_;
    Fan fan_;
    std::vector<std::uint32_t> nexts_;
};

void CollapseCosts::listChannels(const Mesh& source, const ReductionRules& rules, double metresPerUnit,
                                 bool countsNormals) {
    const auto add = [&](const std::string& attribute, float weight, bool isUv) {
        const Column& column = source.vertices.at(attribute);
        for (std::size_t component = 0; component < column.width(); ++component) {
            const FloatRange range = rangeOf(column.floats(component));
            if (range.finite && range.low < range.high && std::isnormal(weight)) {
                // A colour that glows counts no more than one from black to white.
                const float scale = attribute == "color" ? 1 / std::max(range.high - range.low, 1.0F) : 1;
                channels_.push_back({attribute, component, weight * scale, isUv});
            }
        }
    };

    for (const std::string& attribute : rules.uvSets) {
        if (source.vertices.has(attribute) && source.vertices.at(attribute).type == Type::Vec2) {
            add(attribute, uvErrorWeight * static_cast<float>(metresPerUvUnit(source, attribute) / metresPerUnit),
                /*isUv=*/true);
        }
    }
    uvChannelCount_ = channels_.size();
    if (countsNormals && source.vertices.has("normal")) {
        add("normal", normalErrorWeight, /*isUv=*/false);
    }
    if (source.vertices.has("color")) {
        add("color", /*weight=*/1, /*isUv=*/false);
    }
}

CollapseCosts::CollapseCosts(const Mesh& source, CollapseMesh& mesh, const ReductionRules& rules,
                             std::span<const float> visibility, bool countsNormals) {
    listChannels(source, rules, mesh.metresPerUnit, countsNormals);
    channelCount_ = channels_.size();
    const std::size_t wedgeCount = mesh.vertexOfWedge.size();
    errors_ = Array<WedgeError>(wedgeCount);
    wedgeChannels_ = Array<WedgeChannel>(wedgeCount * channels_.size() + 1);
    writableErrors_ = errors_.edit();
    writableChannels_ = wedgeChannels_.edit();

    std::vector<const float*> values;
    values.reserve(channels_.size());
    for (const ErrorChannel& channel : channels_) {
        values.push_back(source.vertices.at(channel.attribute).floats(channel.component).data());
    }
    parallelFor(wedgeCount, [&](std::size_t wedge) {
        writableErrors_[wedge] = {};
        for (std::size_t channel = 0; channel < values.size(); ++channel) {
            writableChannels_[wedge * values.size() + channel] = {.value = values[channel][mesh.vertexOfWedge[wedge]] *
                                                                           channels_[channel].weight};
        }
    });

    constexpr std::size_t pointsPerTask = 4096;
    parallelRanges(mesh.pointCount(), pointsPerTask, [&](std::size_t first, std::size_t last) {
        FanMeasurer measurer(*this, source, mesh, rules, visibility);
        for (auto point = static_cast<std::uint32_t>(first); point < last; ++point) {
            measurer.measure(point);
        }
    });
}

// Without a match, UVs follow the way so that the texture stays in its place, and the other attributes stay.
inline float CollapseCosts::changeOf(const WedgeMove& move, vec3 way, std::size_t channel) const {
    const WedgeChannel& own = channelsOf(move.wedge)[channel];
    if (move.match != noIndex) {
        return channelsOf(move.match)[channel].value - own.value;
    }
    const float uvArea = errors_[move.wedge].uvArea;
    return channel < uvChannelCount_ && uvArea > 0 ? own.slope.at(way) / uvArea : 0;
}

float CollapseCosts::costOf(vec3 way, std::span<const WedgeMove> moves) const {
    float distance = 0;
    float look = 0;
    float area = 0;
    float penalty = 1;
    for (const WedgeMove& move : moves) {
        const WedgeError& error = errors_[move.wedge];
        const std::span<const WedgeChannel> own = channelsOf(move.wedge);
        area += error.area;
        distance += error.distance.at(way);
        look += error.look.at(way);
        for (std::size_t channel = 0; channel < uvChannelCount_; ++channel) {
            distance += own[channel].slope.errorOf(way, changeOf(move, way, channel), error.uvArea);
        }
        for (std::size_t channel = uvChannelCount_; channel < own.size(); ++channel) {
            look += own[channel].slope.errorOf(way, changeOf(move, way, channel), error.seenArea);
        }
        penalty = move.match == noIndex ? unmatchedPenalty : penalty;
    }
    return costOfErrors(way, distance, area, look) * penalty;
}

float CollapseCosts::costOf(vec3 way, std::uint32_t wedge, std::uint32_t match) const {
    const WedgeError& error = errors_[wedge];
    const WedgeChannel* own = channelsOf(wedge).data();
    const WedgeChannel* other = channelsOf(match).data();
    float distance = error.distance.at(way);
    float look = error.look.at(way);
    for (std::size_t channel = 0; channel < uvChannelCount_; ++channel) {
        distance += own[channel].slope.errorOf(way, other[channel].value - own[channel].value, error.uvArea);
    }
    for (std::size_t channel = uvChannelCount_; channel < channelCount_; ++channel) {
        look += own[channel].slope.errorOf(way, other[channel].value - own[channel].value, error.seenArea);
    }
    return costOfErrors(way, distance, error.area, look);
}

void CollapseCosts::apply(vec3 way, std::span<const WedgeMove> moves) {
    for (const WedgeMove& move : moves) {
        WedgeError& error = writableErrors_[move.wedge];
        error.distance = error.distance.movedBy(way);
        error.look = error.look.movedBy(way);
        const std::span<WedgeChannel> own = channelsOf(move.wedge);
        for (std::size_t channel = 0; channel < own.size(); ++channel) {
            const float change = changeOf(move, way, channel);
            if (channel < uvChannelCount_) {
                own[channel].slope.move(way, change, error.uvArea, error.distance);
            } else {
                own[channel].slope.move(way, change, error.seenArea, error.look);
            }
            own[channel].value += change;
            own[channel].drift += change;
        }
        if (move.match == noIndex) {
            continue;
        }

        WedgeError& sum = writableErrors_[move.match];
        sum.distance.add(error.distance);
        sum.look.add(error.look);
        sum.area += error.area;
        sum.seenArea += error.seenArea;
        sum.uvArea += error.uvArea;
        const std::span<WedgeChannel> sums = channelsOf(move.match);
        for (std::size_t channel = 0; channel < own.size(); ++channel) {
            sums[channel].slope.gradient += own[channel].slope.gradient;
            sums[channel].slope.offset += own[channel].slope.offset;
        }
    }
}

}  // namespace kiln
