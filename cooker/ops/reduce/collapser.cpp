#include "ops/reduce/collapser.h"

#include <algorithm>

#include "math/parallel.h"
#include "text/suggest.h"

namespace kiln {
namespace {

/// Whether at least nine triangles in ten have their own normal at all their corners.
bool isShadedFlat(const Mesh& mesh) {
    if (!mesh.vertices.has("normal")) {
        return false;
    }
    const auto normals = mesh.vertices.view<3>("normal");
    std::size_t smoothCount = 0;
    for (std::size_t triangle = 0; triangle < mesh.triangleCount() && smoothCount * 10 <= mesh.triangleCount();
         ++triangle) {
        const std::uint32_t* corners = &mesh.indices[triangle * 3];
        const vec3 normal = normals[corners[0]];
        smoothCount += normal == normals[corners[1]] && normal == normals[corners[2]] ? 0 : 1;
    }
    return smoothCount * 10 <= mesh.triangleCount();
}

std::vector<std::string> attributesOfWedges(const Mesh& mesh, bool isFlatShaded) {
    std::vector<std::string> names = graphs::namesIn(mesh.vertices.columns);
    if (isFlatShaded) {
        std::erase(names, "normal");
    }
    return names;
}

}  // namespace

Collapser::Collapser(const Mesh& source, const ReductionRules& rules, std::span<const float> visibility)
    : source_(&source),
      visibility_(visibility),
      isFlatShaded_(isShadedFlat(source)),
      mesh_(source, attributesOfWedges(source, isFlatShaded_)),
      firstPoints_(mesh_.pointOfCorner),
      costs_(source, mesh_, rules, visibility, /*countsNormals=*/!isFlatShaded_),
      sides_(source, mesh_),
      choices_(mesh_.pointCount()),
      states_(mesh_.pointCount(), State::Grown) {
    for (std::size_t triangle = 0; triangle < source.triangleCount(); ++triangle) {
        triangleCount_ += mesh_.isAlive(triangle) ? 1 : 0;
    }
    for (std::uint32_t wedge = 0; wedge < mesh_.vertexOfWedge.size(); ++wedge) {
        area_ += costs_.areaOf(wedge) / 3;
    }
    lockPoints(rules);
}

void Collapser::lockPoints(const ReductionRules& rules) {
    for (std::size_t corner = 0; corner < source_->indices.size() && !rules.lockedVertices.empty(); ++corner) {
        if (rules.lockedVertices[source_->indices[corner]] != 0 && mesh_.isAlive(corner / 3)) {
            mesh_.kinds[mesh_.pointOfCorner[corner]] = PointKind::Locked;
        }
    }

    for (std::uint32_t point = 0; point < mesh_.pointCount(); ++point) {
        if (mesh_.kinds[point] != PointKind::Locked) {
            movable_.push_back(point);
        }
    }
}

bool Collapser::canJoinSides(std::uint32_t point, const Fan& fan, std::uint32_t target) const {
    if (!sides_.mayJoin(target, point)) {
        return false;
    }
    const vec3 joined = sides_.joinedPosition(target, point);
    const auto staysFacing = [&](const FanTriangle& triangle) {
        const bool goes = triangle.next == point || triangle.previous == point || triangle.next == target ||
                          triangle.previous == target;
        if (goes) {
            return true;
        }
        const vec3 next = mesh_.positions[triangle.next];
        const vec3 base = mesh_.positions[triangle.previous] - next;
        const vec3 before = glm::cross(base, mesh_.positions[mesh_.pointOfCorner[triangle.corner]] - next);
        const vec3 after = glm::cross(base, joined - next);
        constexpr float leastCosine = 0.25F;
        constexpr float leastShareOfArea = 0.1F;
        const bool keepsArea = glm::length(after) > leastShareOfArea * glm::length(before);
        return keepsArea && glm::dot(before, after) > leastCosine * glm::length(before) * glm::length(after) &&
               !mesh_.overhangs(after, target, triangle.next, triangle.previous);
    };
    Fan targetFan;
    mesh_.findFan(target, targetFan);
    return std::ranges::all_of(fan, staysFacing) && std::ranges::all_of(targetFan, staysFacing);
}

void Collapser::joinSides(std::uint32_t point, std::uint32_t target) {
    Scratch scratch;
    mesh_.findFan(target, scratch.fan);
    mesh_.matchWedges(scratch.fan, noIndex, scratch.moves);
    const vec3 joined = sides_.joinedPosition(target, point);
    costs_.apply(joined - mesh_.positions[target], scratch.moves);
    mesh_.positions[target] = joined;
    sides_.join(target, point);
    for (const FanTriangle& triangle : scratch.fan) {
        states_[triangle.next] = State::Grown;
    }
}

bool Collapser::isValid(std::uint32_t point, const Fan& fan, const Choice& choice) const {
    return mesh_.fanSize(choice.target) <= largestTargetFan &&
           (sides_.covers(choice.target, point) || canJoinSides(point, fan, choice.target)) &&
           mesh_.keepsShape(point, fan, choice.target, choice.isForced ? tinyArea_ : 0) &&
           mesh_.keepsTopology(point, fan, choice.target);
}

// A crumpled spot, such as a sphere's pole under noise, can leave no collapse that turns no triangle over. It would
// keep all its triangles while the rest of the mesh lost its shape. So it is forced, once it is tiny beside the rest.
void Collapser::retryStuckPoints() {
    constexpr double shareOfMeanArea = 0.005;
    const auto tinyArea = static_cast<float>(shareOfMeanArea * area_ / static_cast<double>(triangleCount_ + 1));
    if (tinyArea < 1.2F * tinyArea_) {
        return;
    }
    tinyArea_ = tinyArea;
    for (const std::uint32_t point : movable_) {
        if (states_[point] == State::Fresh && choices_[point].target == noIndex) {
            states_[point] = State::Refused;
        }
    }
}

Collapser::Choice Collapser::choose(std::uint32_t point, Scratch& scratch, Check check) const {
    const Fan& fan = scratch.fan;
    Choice best;
    const auto consider = [&](std::uint32_t target) {
        if (!mayMove(point, target)) {
            return;
        }
        mesh_.matchWedges(fan, target, scratch.moves);
        const float cost = costs_.costOf(mesh_.positions[target] - mesh_.positions[point], scratch.moves);
        const Choice choice{cost, target, check == Check::ValidityIfForced};
        if (cost < best.cost && (check == Check::Nothing || isValid(point, fan, choice))) {
            best = choice;
        }
    };

    for (std::size_t index = 0; index < fan.size() && fan.size() <= largestMovedFan; ++index) {
        consider(fan[index].next);
        if (mesh_.kinds[point] == PointKind::Border) {
            consider(fan[index].previous);
        }
    }
    return best;
}

std::optional<Collapser::Choice> Collapser::choosePlainly(std::uint32_t point, const Fan& fan) const {
    if (fan.empty() || fan.size() > largestMovedFan) {
        return std::nullopt;
    }
    // Around a fan without seams, the wedges that its triangles lead to are those that they come from.
    const std::uint32_t wedge = mesh_.wedgeOfCorner[fan.front().corner];
    std::uint32_t imbalance = 0;
    Choice best;
    for (const FanTriangle& triangle : fan) {
        const std::uint32_t match = mesh_.wedgeOfCorner[nextCorner(triangle.corner)];
        imbalance += match - mesh_.wedgeOfCorner[previousCorner(triangle.corner)];
        if (mesh_.wedgeOfCorner[triangle.corner] != wedge) {
            return std::nullopt;
        }
        const float cost = costs_.costOf(mesh_.positions[triangle.next] - mesh_.positions[point], wedge, match);
        if (cost < best.cost && mayMove(point, triangle.next)) {
            best = {cost, triangle.next};
        }
    }
    return imbalance == 0 ? std::optional(best) : std::nullopt;
}

// Most cheapest collapses are valid, so that is checked only for points that have been refused once.
void Collapser::refreshChoices() {
    std::erase_if(movable_, [this](std::uint32_t point) { return !mesh_.hasFan(point); });
    constexpr std::size_t pointsPerTask = 2048;
    parallelRanges(movable_.size(), pointsPerTask, [&](std::size_t first, std::size_t last) {
        Scratch scratch;
        for (const std::uint32_t point : std::span(movable_).subspan(first, last - first)) {
            if (states_[point] == State::Stale || states_[point] == State::Grown) {
                mesh_.findFanAndTidy(point, scratch.fan);
                const std::optional<Choice> plain = choosePlainly(point, scratch.fan);
                choices_[point] = plain ? *plain : choose(point, scratch, Check::Nothing);
                states_[point] = State::Fresh;
            }
        }
    });
    parallelRanges(movable_.size(), pointsPerTask, [&](std::size_t first, std::size_t last) {
        Scratch scratch;
        for (const std::uint32_t point : std::span(movable_).subspan(first, last - first)) {
            if (states_[point] == State::Refused) {
                mesh_.findFan(point, scratch.fan);
                choices_[point] = choose(point, scratch, Check::Validity);
                const Choice forced = choose(point, scratch, Check::ValidityIfForced);
                constexpr float worthForcing = 100;
                choices_[point] = forced.cost * worthForcing < choices_[point].cost ? forced : choices_[point];
                states_[point] = State::Fresh;
            }
        }
    });
}

// The result is in the order of the points.
std::vector<Collapser::Candidate> Collapser::cheapestCandidates(std::size_t count, float limit) const {
    // A sample tells about where the cheapest end.
    constexpr std::size_t samplesBelowEnd = 256;
    const std::size_t stride = count / samplesBelowEnd + 1;
    std::vector<Candidate> sample;
    for (std::size_t index = 0; index < movable_.size(); index += stride) {
        sample.push_back({choices_[movable_[index]].cost, movable_[index]});
    }
    Candidate end{limit, noIndex};
    if (count / stride < sample.size()) {
        const auto last = sample.begin() + static_cast<std::ptrdiff_t>(count / stride);
        std::nth_element(sample.begin(), last, sample.end());
        end = std::min(end, *last);
    }

    std::vector<Candidate> candidates;
    for (const std::uint32_t point : movable_) {
        const Candidate candidate{choices_[point].cost, point};
        if (choices_[point].target != noIndex && candidate < end) {
            candidates.push_back(candidate);
        }
    }
    return candidates;
}

std::size_t Collapser::tryCollapse(std::uint32_t point, Scratch& scratch) {
    const Fan& fan = scratch.fan;
    const std::uint32_t target = choices_[point].target;
    if (!isValid(point, fan, choices_[point])) {
        states_[point] = State::Refused;
        return 0;
    }

    if (!sides_.covers(target, point)) {
        joinSides(point, target);
    }
    mesh_.matchWedges(fan, target, scratch.moves);
    costs_.apply(mesh_.positions[target] - mesh_.positions[point], scratch.moves);
    for (const FanTriangle& triangle : fan) {
        for (const std::uint32_t neighbour : {triangle.next, triangle.previous}) {
            states_[neighbour] = std::max(states_[neighbour], State::Stale);
        }
    }
    states_[target] = State::Grown;
    return mesh_.collapse(point, fan, target, scratch.moves);
}

// Points with near numbers are mostly near each other. A collapse whose whole fan is in one block of numbers touches
// nothing that another block's does, so the blocks run side by side. The candidates that are left are the others.
void Collapser::collapseInBlocks(std::vector<Candidate>& candidates) {
    constexpr std::uint32_t pointsInBlock = 32768;
    const std::size_t blockCount = mesh_.pointCount() / pointsInBlock + 1;
    std::vector<std::vector<Candidate>> leftOver(blockCount);
    std::vector<std::size_t> removed(blockCount);
    parallelEach(blockCount, [&](std::size_t block) {
        const auto blockOf = [](const Candidate& candidate) { return std::size_t{candidate.point / pointsInBlock}; };
        const auto isInBlock = [&](const FanTriangle& triangle) {
            return triangle.next / pointsInBlock == block && triangle.previous / pointsInBlock == block;
        };
        Scratch scratch;
        std::size_t count = 0;
        for (const Candidate& candidate : std::ranges::equal_range(candidates, block, {}, blockOf)) {
            if (!isReady(candidate.point)) {
                continue;
            }
            mesh_.findFan(candidate.point, scratch.fan);
            // Joining sides moves the target, whose fan may reach out of the block.
            if (std::ranges::all_of(scratch.fan, isInBlock) &&
                sides_.covers(choices_[candidate.point].target, candidate.point)) {
                count += tryCollapse(candidate.point, scratch);
            } else {
                leftOver[block].push_back(candidate);
            }
        }
        removed[block] = count;
    });

    candidates.clear();
    for (std::size_t block = 0; block < blockCount; ++block) {
        triangleCount_ -= removed[block];
        candidates.insert(candidates.end(), leftOver[block].begin(), leftOver[block].end());
    }
}

bool Collapser::runPass(std::size_t excess, float limit) {
    retryStuckPoints();
    refreshChoices();

    // A collapse mostly removes two triangles. Small meshes can afford smaller steps, which follow the costs more
    // closely.
    const std::size_t count =
        isLarge() ? std::clamp(excess * 9 / 20, std::min(excess, movable_.size() / 50), movable_.size() * 2 / 5) + 4
                  : std::min(excess / 4, movable_.size() / 16) + 1;
    std::vector<Candidate> candidates = cheapestCandidates(count, limit);
    if (candidates.empty()) {
        return false;
    }

    const std::size_t goal = triangleCount_ - std::min(excess, triangleCount_);
    if (isLarge() && candidates.size() * 2 <= excess) {
        collapseInBlocks(candidates);
    }
    std::sort(candidates.begin(), candidates.end());
    Scratch scratch;
    for (const Candidate& candidate : candidates) {
        if (triangleCount_ > goal && isReady(candidate.point)) {
            mesh_.findFan(candidate.point, scratch.fan);
            triangleCount_ -= tryCollapse(candidate.point, scratch);
        }
    }
    return true;
}

void Collapser::removeTriangles(std::span<const std::uint32_t> triangles) {
    for (const std::size_t triangle : triangles) {
        if (mesh_.isAlive(triangle)) {
            for (const std::uint32_t point : std::span(mesh_.pointOfCorner).subspan(triangle * 3, 3)) {
                states_[point] = State::Grown;
            }
            mesh_.removeTriangle(triangle);
            --triangleCount_;
        }
    }
}

}  // namespace kiln
