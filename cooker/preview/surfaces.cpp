#include "preview/surfaces.h"

#include <algorithm>

namespace kiln::preview {

using runtime::Blend;

struct Surfaces::Triangle {
    const PlacedMesh* placed;
    const Columns* columns;
    std::array<std::uint32_t, 3> rows;
    vec3 weights;
    std::array<vec3, 3> corners{};
    float doubleArea = 0;

    template <int Width>
    glm::vec<Width, float> blended(std::span<const float> column, glm::vec<Width, float> fallback) const {
        return rowOf<Width>(column, rows[0], fallback) * weights.x +
               rowOf<Width>(column, rows[1], fallback) * weights.y +
               rowOf<Width>(column, rows[2], fallback) * weights.z;
    }

    float distanceToEdge() const {
        const auto across = [&](int corner) {
            return weights[corner] * doubleArea /
                   glm::distance(corners[static_cast<std::size_t>(corner + 1) % 3],
                                 corners[static_cast<std::size_t>(corner + 2) % 3]);
        };
        return std::min({across(0), across(1), across(2)});
    }
};

void Surfaces::build(const Scene& scene, const Settings& settings) {
    scene_ = &scene;
    wireframe_ = settings.view == "wireframe";
    allOpaque_ = true;
    columns_.clear();
    copies_.clear();
    for (const PlacedMesh& placed : scene.meshes) {
        if (!columns_.contains(placed.mesh)) {
            const runtime::Table& vertices = placed.mesh->vertices;
            const runtime::Column* tangents = vertices.find("tangent");
            columns_[placed.mesh] = {vertices.floats("position"),
                                     vertices.floats("normal"),
                                     vertices.floats("uv"),
                                     tangents != nullptr && tangents->type == runtime::ColumnType::Vec4
                                         ? tangents->floats()
                                         : std::span<const float>(),
                                     vertices.floats("color"),
                                     vertices.find(scene.legend.attribute)};
            allOpaque_ = allOpaque_ && std::ranges::all_of(placed.materials, [](const Material& material) {
                             return material.values.blend == Blend::Opaque;
                         });
        }
        copies_.push_back({&columns_.at(placed.mesh), placed.transform.forNormals()});
    }
    rays_->build(scene.meshes);
}

void Surfaces::applyMaterial(const Triangle& triangle, const Material& material, float pixelWidth,
                             SurfacePoint& point) {
    const Columns& columns = *triangle.columns;
    const runtime::Material& values = material.values;
    const vec2 uv = triangle.blended<2>(columns.uvs, vec2(0));
    const vec2 first = rowOf<2>(columns.uvs, triangle.rows[0], vec2(0));
    const vec2 toSecond = rowOf<2>(columns.uvs, triangle.rows[1], vec2(0)) - first;
    const vec2 toThird = rowOf<2>(columns.uvs, triangle.rows[2], vec2(0)) - first;
    const float footprint =
        pixelWidth * std::sqrt(std::abs(toSecond.x * toThird.y - toSecond.y * toThird.x) / triangle.doubleArea);
    const auto texel = [&](const TexturePtr& texture) { return texture ? texture->sample(uv, footprint) : vec4(1); };

    const vec4 color = toVector(values.color) * texel(material.color) *
                       glm::clamp(triangle.blended<4>(columns.colors, vec4(1)) * triangle.placed->tint, 0.0F, 1.0F);
    const vec4 finish = texel(material.metallicRoughness);
    point.color = color;
    point.alpha = values.blend == Blend::Opaque ? 1
                  : values.blend != Blend::Mask ? color.a
                  : color.a >= values.cutoff    ? 1.0F
                                                : 0.0F;
    point.adds = values.blend == Blend::Add;
    point.metallic = values.metallic * finish.b;
    point.roughness = values.roughness * finish.g;
    point.occlusion = texel(material.occlusion).r;
    point.emission = toVector(values.emission) * vec3(texel(material.emission));
    if (material.normal && !columns.tangents.empty()) {
        const Affine& transform = triangle.placed->transform;
        const vec4 tangent = triangle.blended<4>(columns.tangents, vec4(0));
        const vec3 alongU = normalizeOr(transform.linear * vec3(tangent), vec3(0));
        const vec3 upward = glm::cross(point.normal, alongU) * (transform.mirrors() ? -tangent.w : tangent.w);
        const vec3 bent = vec3(texel(material.normal)) * 2.0F - 1.0F;
        point.normal =
            normalizeOr((alongU * bent.x + upward * bent.y) * values.normalScale + point.normal * bent.z, point.normal);
    }
}

void Surfaces::showData(const Triangle& triangle, const Columns& columns, SurfacePoint& point) const {
    const Legend& legend = scene_->legend;
    point.color = vec3(0);
    if (legend.attribute == "normal") {
        const runtime::Column inWorld{"", runtime::ColumnType::Vec3, std::as_bytes(std::span(&point.normal, 1))};
        point.emission = legend.colorOf(inWorld, 0);
    } else if (legend.attribute == "uv") {
        const vec2 uv = triangle.blended<2>(columns.uvs, vec2(0));
        const vec2 cell = glm::floor(uv * 8.0F);
        const vec3 gradient(glm::fract(uv), 0.2F);
        point.emission = (gradient * gradient + 0.02F) * (glm::mod(cell.x + cell.y, 2.0F) < 1 ? 1.0F : 0.5F);
    } else if (columns.shown != nullptr) {
        const auto colorAt = [&](std::size_t corner) { return legend.colorOf(*columns.shown, triangle.rows[corner]); };
        point.emission =
            colorAt(0) * triangle.weights.x + colorAt(1) * triangle.weights.y + colorAt(2) * triangle.weights.z;
    } else {
        point.emission = vec3(0.1F);
    }
}

SurfacePoint Surfaces::at(const Hit& hit, vec3 direction, float pixelWidth) const {
    const PlacedMesh& placed = scene_->meshes[hit.mesh];
    const Copy& copy = copies_[hit.mesh];
    const runtime::Mesh& mesh = *placed.mesh;
    const std::size_t first = std::size_t{hit.triangle} * 3;
    Triangle triangle{&placed,
                      copy.columns,
                      {mesh.index(first), mesh.index(first + 1), mesh.index(first + 2)},
                      {1 - hit.weights.x - hit.weights.y, hit.weights}};
    auto& [a, b, c] = triangle.corners;
    std::ranges::transform(triangle.rows, triangle.corners.begin(), [&](std::uint32_t row) {
        return placed.transform.point(rowOf<3>(copy.columns->positions, row, {}));
    });
    const vec3 outward = glm::cross(b - a, c - a) * (placed.transform.mirrors() ? -1.0F : 1.0F);
    triangle.doubleArea = std::max(glm::length(outward), 1e-30F);

    SurfacePoint point{a + (b - a) * hit.weights.x + (c - a) * hit.weights.y, normalizeOr(outward, {0, 1, 0})};
    point.normal = copy.columns->normals.empty()
                       ? point.facing
                       : normalizeOr(copy.forNormals * triangle.blended<3>(copy.columns->normals, {}), point.facing);
    for (std::size_t corner = 0; corner < 3 && !copy.columns->normals.empty(); ++corner) {
        const vec3 normal =
            normalizeOr(copy.forNormals * rowOf<3>(copy.columns->normals, triangle.rows[corner], {}), point.facing);
        point.lift += std::max(glm::dot(triangle.corners[corner] - point.position, normal), 0.0F) *
                      triangle.weights[static_cast<int>(corner)];
    }
    const Material& material =
        placed.materials[std::prev(std::ranges::upper_bound(mesh.parts, first, {}, &runtime::Part::firstIndex))
                             ->material];
    const float slant = std::max(std::abs(glm::dot(point.facing, glm::normalize(direction))), 0.2F);
    if (scene_->legend.attribute.empty()) {
        applyMaterial(triangle, material, pixelWidth / std::sqrt(slant), point);
    } else {
        showData(triangle, *copy.columns, point);
    }
    if (glm::dot(point.facing, direction) > 0) {
        point.facing = -point.facing;
        point.normal = -point.normal;
        point.lift = 0;
        // An engine would not draw this side. Seen through a solid, it means that the mesh is inside out.
        if (!material.values.doubleSided && material.values.blend != Blend::Opaque) {
            point.alpha = 0;
        } else if (!material.values.doubleSided) {
            point = {point.position, point.facing, point.facing, vec3(0.3F, 0, 0.3F), vec3(0.6F, 0, 0.6F)};
        }
    }
    if (wireframe_) {
        const float line = 1 - glm::smoothstep(0.2F, 0.9F, triangle.distanceToEdge() / pixelWidth * std::sqrt(slant));
        point = {point.position, point.facing, point.facing, glm::mix(vec3(0.6F), vec3(0.01F), line)};
    }
    return point;
}

float Surfaces::transmission(vec3 origin, vec3 direction, float distance) const {
    const bool isBlocked = rays_->blocked(origin, direction, distance);
    float passed = isBlocked && allOpaque_ ? 0 : 1;
    for (const Cloud& cloud : passed > 0 ? std::span(scene_->clouds) : std::span<const Cloud>()) {
        // Its own glow comes from all over it, so it does not shade that.
        const bool isToItsGlow = glm::distance(origin + direction, cloud.shineFrom) < cloud.grid.cell && distance <= 1;
        passed *= isToItsGlow ? 1 : cloud.transmission(origin, direction, distance);
    }
    if (!isBlocked) {
        return passed;
    }
    float from = 0;
    for (int layer = 0; layer < 16 && passed > 0.01F; ++layer) {
        const auto hit = rays_->trace(origin, direction, from, distance);
        if (!hit) {
            break;
        }
        const SurfacePoint point = at(*hit, -direction, 1e-6F);  // The side that faces the light casts the shadow.
        passed *= point.adds ? 1 : 1 - point.alpha;
        from = hit->distance * 1.0001F + 1e-6F;
    }
    return passed;
}

}  // namespace kiln::preview
