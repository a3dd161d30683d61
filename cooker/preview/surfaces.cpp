#include "preview/surfaces.h"

#include <algorithm>

#include "preview/cut_outs.h"

namespace kiln::preview {
namespace {

bool areMaterialsOpaque(std::span<const Material> materials) {
    const auto isOpaque = [](const Material& material) { return material.values.blend == runtime::Blend::Opaque; };
    return std::ranges::all_of(materials, isOpaque);
}

const Material& materialOfTriangle(const PlacedMesh& placed, std::uint32_t triangle) {
    const std::size_t firstIndex = std::size_t{triangle} * 3;
    const auto nextPart = std::ranges::upper_bound(placed.mesh->parts, firstIndex, {}, &runtime::Part::firstIndex);
    return placed.materials[std::prev(nextPart)->material];
}

/// A gradient in red and green, with a checkerboard over it.
vec3 uvViewColor(vec2 uv) {
    constexpr float squaresPerUnit = 8;
    const vec2 square = glm::floor(uv * squaresPerUnit);
    const bool isLightSquare = glm::mod(square.x + square.y, 2.0F) < 1;
    const float brightness = isLightSquare ? 1.0F : 0.5F;
    const vec3 gradient(glm::fract(uv), 0.2F);
    return (gradient * gradient + 0.02F) * brightness;
}

/// The same place on an opaque, matt and flat-shaded surface.
SurfacePoint flatSurfaceAt(const SurfacePoint& point, vec3 color) {
    return {.position = point.position, .facing = point.facing, .normal = point.facing, .color = color};
}

/// Turns a point that is seen from behind toward the ray.
void showBackFace(SurfacePoint& point, const runtime::Material& material) {
    point.facing = -point.facing;
    point.normal = -point.normal;
    point.lift = 0;
    if (material.doubleSided) {
        return;
    }

    // An engine would not draw this side. If it shows on an opaque mesh, the mesh is inside out, and magenta says so.
    if (material.blend == runtime::Blend::Opaque) {
        point = flatSurfaceAt(point, vec3(0.3F, 0, 0.3F));
        point.emission = vec3(0.6F, 0, 0.6F);
        point.isUndrawnSide = true;
    } else {
        point.alpha = 0;
    }
}

vec3 wireframeColor(float pixelsFromEdge) {
    const vec3 faceColor(0.6F);
    const vec3 lineColor(0.01F);
    const float lineShare = 1 - glm::smoothstep(0.2F, 0.9F, pixelsFromEdge);
    return glm::mix(faceColor, lineColor, lineShare);
}

}  // namespace

/// A triangle of a placed mesh, and the place on it that a ray has hit.
struct Surfaces::HitTriangle {
    const PlacedMesh* placed;
    const Columns* columns;
    const mat3* normalTransform;
    std::array<std::uint32_t, 3> rows;
    vec3 weights;
    std::array<vec3, 3> corners{};
    vec3 outward{0};  ///< A normal whose length is twice the area.
    float doubleArea = 0;

    /// A vertex attribute at the hit.
    template <int Width>
    glm::vec<Width, float> blended(std::span<const float> column, glm::vec<Width, float> fallback) const {
        const auto first = rowOf<Width>(column, rows[0], fallback);
        const auto second = rowOf<Width>(column, rows[1], fallback);
        const auto third = rowOf<Width>(column, rows[2], fallback);
        return first * weights.x + second * weights.y + third * weights.z;
    }

    float distanceToEdge() const {
        const auto& [a, b, c] = corners;
        const float toBc = weights.x * doubleArea / glm::distance(b, c);
        const float toCa = weights.y * doubleArea / glm::distance(c, a);
        const float toAb = weights.z * doubleArea / glm::distance(a, b);
        return std::min({toBc, toCa, toAb});
    }

    /// The position, the normals and the lift at the hit.
    SurfacePoint shapeAtHit() const {
        const auto& [a, b, c] = corners;
        const vec3 position = a + (b - a) * weights.y + (c - a) * weights.z;
        const vec3 facing = normalizeOr(outward, {0, 1, 0});
        SurfacePoint point{.position = position, .facing = facing, .normal = facing};
        if (columns->normals.empty()) {
            return point;
        }

        point.normal = normalizeOr(*normalTransform * blended<3>(columns->normals, {}), facing);
        for (std::size_t corner = 0; corner < 3; ++corner) {
            const vec3 normal = normalizeOr(*normalTransform * rowOf<3>(columns->normals, rows[corner], {}), facing);
            const float belowTangentPlane = std::max(glm::dot(corners[corner] - position, normal), 0.0F);
            point.lift += belowTangentPlane * weights[static_cast<int>(corner)];
        }
        return point;
    }

    float uvUnitsPerMetre() const {
        const vec2 first = rowOf<2>(columns->uvs, rows[0], vec2(0));
        const vec2 toSecond = rowOf<2>(columns->uvs, rows[1], vec2(0)) - first;
        const vec2 toThird = rowOf<2>(columns->uvs, rows[2], vec2(0)) - first;
        const float doubleUvArea = std::abs(toSecond.x * toThird.y - toSecond.y * toThird.x);
        return std::sqrt(doubleUvArea / doubleArea);
    }

    /// Bends a normal by a texel of a normal map.
    vec3 mappedNormal(vec3 normal, vec3 texel, float strength) const {
        const Affine& transform = placed->transform;
        const vec4 storedTangent = blended<4>(columns->tangents, vec4(0));
        const float handedness = transform.mirrors() ? -storedTangent.w : storedTangent.w;
        const vec3 tangent = normalizeOr(transform.linear * vec3(storedTangent), vec3(0));
        const vec3 bitangent = glm::cross(normal, tangent) * handedness;

        const vec3 mapped = texel * 2.0F - 1.0F;
        const vec3 sideways = (tangent * mapped.x + bitangent * mapped.y) * strength;
        return normalizeOr(sideways + normal * mapped.z, normal);
    }

    /// A missing texture is white.
    vec4 texelOf(const TexturePtr& texture, vec2 firstUv, float footprint) const {
        if (!texture || texture->uvSet() == 0 || texture->uvSet() >= placed->uvSets.size()) {
            return sampleOrWhite(texture, firstUv, footprint);
        }
        const std::span<const float> uvs = placed->mesh->vertices.floats(placed->uvSets[texture->uvSet()]);
        // The footprint is not known in this set, so the full image is read.
        return texture->sample(blended<2>(uvs, vec2(0)), /*footprint=*/0);
    }

    void applyMaterial(const Material& material, float pixelWidth, SurfacePoint& point) const {
        const runtime::Material& values = material.values;
        const vec2 uv = blended<2>(columns->uvs, vec2(0));
        const float footprint = pixelWidth * uvUnitsPerMetre();

        const vec4 vertexColor = glm::clamp(blended<4>(columns->colors, vec4(1)) * placed->tint, 0.0F, 1.0F);
        const vec4 color = toVector(values.color) * sampleOrWhite(material.color, uv, footprint) * vertexColor;
        point.color = color;
        point.alpha = material.opacityAt(color.a);
        point.isFineCutOut = isDistantCutOut(material, footprint);
        if (point.isFineCutOut) {
            point.alpha = rayMeetsCutOut(material, values.color[3] * vertexColor.a, uv, footprint) ? 1.0F : 0.0F;
        }
        point.isAdditive = values.blend == runtime::Blend::Add;

        const vec4 metallicRoughness = texelOf(material.metallicRoughness, uv, footprint);
        point.metallic = values.metallic * metallicRoughness.b;
        point.roughness = values.roughness * metallicRoughness.g;
        point.occlusion = glm::mix(1.0F, texelOf(material.occlusion, uv, footprint).r, values.occlusionStrength);
        point.emission = toVector(values.emission) * vec3(texelOf(material.emission, uv, footprint));

        if (material.normal && !columns->tangents.empty()) {
            point.normal = mappedNormal(point.normal, texelOf(material.normal, uv, footprint), values.normalScale);
        }
    }

    /// The colour of the legend's attribute at the hit. A mesh without that attribute is dark grey.
    vec3 dataColor(const Legend& legend, vec3 normal) const {
        if (legend.attribute == "normal") {
            const runtime::Column worldNormal{.type = runtime::ColumnType::Vec3,
                                              .bytes = std::as_bytes(std::span(&normal, 1))};
            return legend.colorOf(worldNormal, 0);
        }
        if (legend.attribute == "uv") {
            return uvViewColor(blended<2>(columns->uvs, vec2(0)));
        }
        if (columns->legendColumn == nullptr) {
            return vec3(0.1F);
        }
        const vec3 first = legend.colorOf(*columns->legendColumn, rows[0]);
        const vec3 second = legend.colorOf(*columns->legendColumn, rows[1]);
        const vec3 third = legend.colorOf(*columns->legendColumn, rows[2]);
        return first * weights.x + second * weights.y + third * weights.z;
    }
};

Surfaces::Columns Surfaces::columnsOf(const PlacedMesh& placed, const Legend& legend) {
    const runtime::Table& vertices = placed.mesh->vertices;
    Columns columns{.positions = vertices.floats("position"),
                    .normals = vertices.floats("normal"),
                    .uvs = placed.uvs,
                    .colors = vertices.floats("color"),
                    .legendColumn = vertices.find(legend.attribute)};
    // A tangent is of use only with its handedness, which is its fourth component.
    const runtime::Column* tangents = vertices.find("tangent");
    if (tangents != nullptr && tangents->type == runtime::ColumnType::Vec4) {
        columns.tangents = tangents->floats();
    }
    return columns;
}

void Surfaces::build(const Scene& scene, const Settings& settings) {
    scene_ = &scene;
    isWireframe_ = settings.view == "wireframe";
    areAllOpaque_ = true;
    columns_.clear();
    instances_.clear();
    for (const PlacedMesh& placed : scene.meshes) {
        if (!columns_.contains(placed.mesh)) {
            columns_[placed.mesh] = columnsOf(placed, scene.legend);
            if (!areMaterialsOpaque(placed.materials)) {
                areAllOpaque_ = false;
            }
        }
        instances_.push_back({.columns = &columns_.at(placed.mesh), .normalTransform = placed.transform.forNormals()});
    }
    rays_->build(scene.meshes);
}

inline Surfaces::HitTriangle Surfaces::triangleOf(const Hit& hit) const {
    const PlacedMesh& placed = scene_->meshes[hit.mesh];
    const Instance& instance = instances_[hit.mesh];
    HitTriangle triangle{.placed = &placed,
                         .columns = instance.columns,
                         .normalTransform = &instance.normalTransform,
                         .weights = {1 - hit.weights.x - hit.weights.y, hit.weights}};
    for (std::size_t corner = 0; corner < 3; ++corner) {
        const std::uint32_t row = placed.mesh->index(std::size_t{hit.triangle} * 3 + corner);
        triangle.rows[corner] = row;
        triangle.corners[corner] = placed.transform.point(rowOf<3>(instance.columns->positions, row, {}));
    }

    const auto& [a, b, c] = triangle.corners;
    const float winding = placed.transform.mirrors() ? -1.0F : 1.0F;
    triangle.outward = glm::cross(b - a, c - a) * winding;
    triangle.doubleArea = std::max(glm::length(triangle.outward), 1e-30F);
    return triangle;
}

SurfacePoint Surfaces::pointAt(const Hit& hit, vec3 direction, float pixelWidth) const {
    const HitTriangle triangle = triangleOf(hit);
    const Material& material = materialOfTriangle(*triangle.placed, hit.triangle);
    SurfacePoint point = triangle.shapeAtHit();

    // A pixel covers more of a surface that is seen at a slant.
    constexpr float leastCosine = 0.2F;
    const float cosine = std::abs(glm::dot(point.facing, glm::normalize(direction)));
    const float foreshortening = std::sqrt(std::max(cosine, leastCosine));

    if (scene_->legend.showsData()) {
        point.color = vec3(0);
        point.emission = triangle.dataColor(scene_->legend, point.normal);
    } else {
        triangle.applyMaterial(material, pixelWidth / foreshortening, point);
    }
    if (glm::dot(point.facing, direction) > 0) {
        showBackFace(point, material.values);
    }
    if (isWireframe_) {
        const float pixelsFromEdge = triangle.distanceToEdge() / pixelWidth * foreshortening;
        return flatSurfaceAt(point, wireframeColor(pixelsFromEdge));
    }
    return point;
}

float Surfaces::cloudTransmission(vec3 origin, vec3 direction, float distance) const {
    float passed = 1;
    for (const Cloud& cloud : scene_->clouds) {
        // A cloud's glow comes from all over it, so the cloud does not shade the lamp that stands for that glow.
        const bool endsAtOwnLamp =
            glm::distance(origin + direction, cloud.glowCentre) < cloud.grid.cell && distance <= 1;
        if (!endsAtOwnLamp) {
            passed *= cloud.transmission(origin, direction, distance);
        }
    }
    return passed;
}

float Surfaces::transmission(vec3 origin, vec3 direction, float distance) const {
    constexpr int mostLayers = 16;
    constexpr float darkEnough = 0.01F;
    constexpr float finestPixelWidth = 1e-6F;
    const bool meetsSurface = rays_->blocked(origin, direction, distance);
    if (meetsSurface && areAllOpaque_) {
        return 0;
    }
    float passed = cloudTransmission(origin, direction, distance);
    if (!meetsSurface) {
        return passed;
    }

    float from = 0;
    for (int layer = 0; layer < mostLayers && passed > darkEnough; ++layer) {
        const std::optional<Hit> hit = rays_->trace(origin, direction, from, distance);
        if (!hit) {
            break;
        }
        // The direction is reversed because the side that faces the light casts the shadow.
        passed *= pointAt(*hit, -direction, finestPixelWidth).transmission();
        // The next ray starts just beyond this hit.
        from = hit->distance * 1.0001F + 1e-6F;
    }
    return passed;
}

}  // namespace kiln::preview
