#include "ops/mesh/simplify.h"

#include <meshoptimizer.h>

#include <numeric>
#include <utility>

#include "math/parallel.h"
#include "ops/mesh/normals.h"
#include "ops/mesh/select.h"
#include "ops/mesh/unfold.h"
#include "text/suggest.h"

namespace kiln {
namespace {

/// A mesh as meshoptimizer needs it: vertices are split only where the named attributes or the materials differ.
/// It moves both sides of such a seam together, which is what keeps it shut.
class WeldedMesh {
public:
    WeldedMesh(const Mesh& mesh, const std::vector<std::string>& seams) {
        const Indices twins = firstEqualVertices(mesh.vertices, seams);
        const auto positions = mesh.vertices.positions();
        constexpr std::uint32_t none = UINT32_MAX;
        std::vector<std::uint32_t> firstCopy(mesh.vertices.size, none);
        std::vector<std::uint32_t> nextCopy;
        indices_.reserve(mesh.indices.size());
        for (std::size_t triangle = 0; triangle < mesh.triangleCount(); ++triangle) {
            const std::span corners(&mesh.indices[triangle * 3], 3);
            const vec3 a = positions[corners[0]], b = positions[corners[1]], c = positions[corners[2]];
            if (a == b || b == c || c == a) {
                continue;
            }
            const std::uint16_t material = mesh.materialOf(triangle);
            for (const std::uint32_t vertex : corners) {
                std::uint32_t copy = firstCopy[twins[vertex]];
                while (copy != none && materials_[copy] != material) {
                    copy = nextCopy[copy];
                }
                if (copy == none) {
                    copy = static_cast<std::uint32_t>(sources_.size());
                    nextCopy.push_back(std::exchange(firstCopy[twins[vertex]], copy));
                    sources_.push_back(vertex);
                    materials_.push_back(material);
                    positions_.push_back(positions[vertex] + 0.0F);
                    normals_.emplace_back(0);
                }
                indices_.push_back(copy);
                normals_[copy] += glm::cross(b - a, c - a);
            }
        }
        std::ranges::transform(normals_, normals_.begin(), [](vec3 sum) { return normalizeOr(sum, vec3(0)); });
    }

    std::size_t vertexCount() const { return sources_.size(); }

    /// Goes on from the last reduction, which is much cheaper than starting over.
    Reduction reduceTo(std::size_t triangles, std::optional<float> distance = {}) {
        if (triangles * 3 < indices_.size()) {
            std::vector<std::uint32_t> reduced(indices_.size());
            const float scale = meshopt_simplifyScale(&positions_[0].x, vertexCount(), sizeof(vec3));
            float error = 0;
            reduced.resize(collapse(reduced.data(), triangles * 3, distance ? *distance / scale : 1, error));
            if (!reduced.empty()) {
                indices_ = std::move(reduced);
                unfoldSlivers(indices_, positions_, normals_);
                error_ += error * scale;
            }
        }
        Reduction reduction{Indices(indices_.size()), Array<std::uint16_t>(indices_.size() / 3), error_};
        std::ranges::transform(indices_, reduction.indices.edit(),
                               [&](std::uint32_t vertex) { return sources_[vertex]; });
        std::generate_n(reduction.materials.edit(), reduction.materials.size(), [&, corner = std::size_t{0}]() mutable {
            return materials_[indices_[std::exchange(corner, corner + 3)]];
        });
        dropUnusedVertices();
        return reduction;
    }

private:
    std::size_t collapse(std::uint32_t* out, std::size_t target, float mostError, float& error) const {
#if MESHOPTIMIZER_VERSION >= 220
        constexpr std::array normalWeights{0.01F, 0.01F, 0.01F};
        return meshopt_simplifyWithAttributes(out, indices_.data(), indices_.size(), &positions_[0].x, vertexCount(),
                                              sizeof(vec3), &normals_[0].x, sizeof(vec3), normalWeights.data(),
                                              normalWeights.size(), nullptr, target, mostError,
                                              meshopt_SimplifyLockBorder, &error);
#else
        return meshopt_simplify(out, indices_.data(), indices_.size(), &positions_[0].x, vertexCount(), sizeof(vec3),
                                target, mostError, meshopt_SimplifyLockBorder, &error);
#endif
    }

    /// An unused twin would look like one more seam, and lock its vertex.
    void dropUnusedVertices() {
        std::vector<std::uint32_t> numbers(vertexCount());
        const std::size_t used =
            meshopt_optimizeVertexFetchRemap(numbers.data(), indices_.data(), indices_.size(), vertexCount());
        meshopt_remapIndexBuffer(indices_.data(), indices_.data(), indices_.size(), numbers.data());
        const auto compact = [&](auto& items) {
            meshopt_remapVertexBuffer(items.data(), items.data(), items.size(), sizeof items[0], numbers.data());
            items.resize(used);
        };
        compact(sources_);
        compact(materials_);
        compact(positions_);
        compact(normals_);
    }

    std::vector<std::uint32_t> indices_;
    std::vector<std::uint32_t> sources_;
    std::vector<std::uint16_t> materials_;
    std::vector<vec3> positions_;
    std::vector<vec3> normals_;
    float error_ = 0;
};

bool isFlatShaded(const Mesh& mesh) {
    const auto normals = mesh.vertices.view<3>("normal");
    std::size_t flat = 0;
    for (const std::uint32_t* corner = mesh.indices.begin(); corner != mesh.indices.end(); corner += 3) {
        flat += normals[corner[0]] == normals[corner[1]] && normals[corner[0]] == normals[corner[2]] ? 1U : 0U;
    }
    return flat * 10 >= mesh.triangleCount() * 9;
}

}  // namespace

std::vector<Reduction> simplify(const Mesh& mesh, std::span<const float> shares, bool keepUvSeams) {
    const bool flat = isFlatShaded(mesh);
    std::vector<std::vector<std::string>> attempts{graphs::namesIn(mesh.vertices.columns), {"position", "uv"}};
    if (mesh.vertices.has("color")) {
        attempts.back().emplace_back("color");
    }
    if (!keepUvSeams) {
        attempts.push_back({"position"});
    }
    std::vector<std::size_t> pending(shares.size());
    std::iota(pending.begin(), pending.end(), std::size_t{0});
    std::ranges::stable_sort(pending, std::greater(), [&](std::size_t level) { return shares[level]; });

    std::vector<Reduction> best(shares.size());
    for (std::size_t attempt = 0; attempt < attempts.size() && !pending.empty(); ++attempt) {
        WeldedMesh welded(mesh, attempts[attempt]);
        std::erase_if(pending, [&](std::size_t level) {
            constexpr double fewestTriangles = 4;
            const double wanted =
                std::max(std::round(static_cast<double>(mesh.triangleCount()) * shares[level]), fewestTriangles);
            Reduction reduction = welded.reduceTo(static_cast<std::size_t>(wanted));
            reduction.creaseDegrees = attempt == 0 ? -1.0F : flat ? 0.0F : 50.0F;
            if (attempt == 0 || reduction.indices.size() * 20 < best[level].indices.size() * 19) {
                best[level] = std::move(reduction);
            }
            return static_cast<double>(best[level].materials.size()) <= wanted * 1.05;
        });
    }
    return best;
}

Mesh simplifiedWithin(const Mesh& mesh, float distance) {
    return applyReduction(mesh, WeldedMesh(mesh, {"position"}).reduceTo(4, distance));
}

Mesh applyReduction(const Mesh& mesh, const Reduction& reduction) {
    const Mesh reduced =
        withoutUnusedVertices({mesh.vertices, reduction.indices, mesh.materials, reduction.materials, {}});
    return reduction.creaseDegrees < 0 ? reduced : withNormalsByAngle(reduced, reduction.creaseDegrees);
}

std::string simplifierVersion() {
    return "meshoptimizer " + std::to_string(MESHOPTIMIZER_VERSION) + " " KILN_PROCESSOR;
}

}  // namespace kiln
