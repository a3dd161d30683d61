// Draws the sky, the ground and the meshes. Each pixel traces a few shadow and sky rays, and its neighbours trace the
// others of one even pattern, so averaging over neighbours on the same surface leaves no noise. Only pixels on an edge
// or on a fine cut-out get more rays from the camera.
#include <numbers>

#include "preview/passes.h"

namespace kiln::preview {
namespace {

// The sun's and the sky's visibility are averaged over this many pixels to each side.
constexpr int sunBlurRadius = 1;
constexpr int skyBlurRadius = 2;
constexpr int shadowRaysPerPixel = 2;

/// What a ray from the camera meets.
struct Sight {
    SurfacePoint surface;  ///< The opaque surface, if there is one.
    float depth = endless;
    float haze = 0;            ///< The share of the surface that has faded into the sky.
    vec3 transparentLight{0};  ///< The light of the transparent surfaces in front of it.
    float transmission = 1;    ///< The share of light that those surfaces let through.
    bool meetsFineCutOut = false;

    bool hasSurface() const { return depth < endless; }
};

/// Points that cover the unit disc evenly, dealt out over a square tile of pixels.
class DiscPattern {
public:
    explicit DiscPattern(int blurRadius) : tileSide_(2 * blurRadius + 1) {
        // The stride has no factor in common with the count, so it shuffles the points without dropping any.
        constexpr int shuffleStride = 7;
        const int count = tileSide_ * tileSide_ * shadowRaysPerPixel;
        points_.reserve(static_cast<std::size_t>(count));
        for (int index = 0; index < count; ++index) {
            points_.push_back(spiralPoint(index * shuffleStride % count, count));
        }
    }

    /// The index of the point for one of a pixel's rays.
    std::size_t indexFor(int x, int y, int ray) const {
        const int pixelInTile = x % tileSide_ + y % tileSide_ * tileSide_;
        const int index = pixelInTile * shadowRaysPerPixel + ray;
        return static_cast<std::size_t>(index);
    }

    vec2 point(std::size_t index) const { return points_[index]; }

private:
    /// Vogel's spiral, which turns by the golden angle from each point to the next.
    static vec2 spiralPoint(int index, int count) {
        const float angle = static_cast<float>(index) * std::numbers::pi_v<float> * (3 - std::sqrt(5.0F));
        const float radius = std::sqrt((static_cast<float>(index) + 0.5F) / static_cast<float>(count));
        return vec2(std::cos(angle), std::sin(angle)) * radius;
    }

    int tileSide_;
    std::vector<vec2> points_;
};

/// The pixels of a grid that are within `skyBlurRadius` of one pixel. All four bounds are inclusive.
struct BlurWindow {
    BlurWindow(const Grid<Visibility>& grid, int x, int y)
        : left(std::max(x - skyBlurRadius, 0)),
          right(std::min(x + skyBlurRadius, grid.width - 1)),
          top(std::max(y - skyBlurRadius, 0)),
          bottom(std::min(y + skyBlurRadius, grid.height - 1)) {}

    int left;
    int right;
    int top;
    int bottom;
};

bool isVisibilityUniform(const Grid<Visibility>& noisy, int x, int y) {
    const Visibility own = noisy.at(x, y);
    const BlurWindow window(noisy, x, y);
    for (int row = window.top; row <= window.bottom; ++row) {
        for (int column = window.left; column <= window.right; ++column) {
            const Visibility other = noisy.at(column, row);
            if (other.sun != own.sun || other.sky != own.sky) {
                return false;
            }
        }
    }
    return true;
}

bool differVisibly(vec3 one, vec3 other) {
    const vec3 tolerance = (other + one) * 0.09F + 0.003F;
    return glm::any(glm::greaterThan(glm::abs(other - one), tolerance));
}

bool isEdgePixel(const Film& film, int x, int y) {
    const vec3 own = film.at(x, y);
    return differVisibly(own, film.near(x - 1, y)) || differVisibly(own, film.near(x + 1, y)) ||
           differVisibly(own, film.near(x, y - 1)) || differVisibly(own, film.near(x, y + 1));
}

class SurfacePass {
public:
    explicit SurfacePass(const Shot& shot)
        : shot_(shot),
          environment_(shot.environment),
          isLit_(!shot.scene->legend.showsData()),
          subjectSize_(std::max(glm::length(environment_->subject.size()), 1e-6F)),
          sunSide_(perpendicular(environment_->sunDirection)),
          sights_(shot.camera.width, shot.camera.height),
          visibility_(shot.camera.width, shot.camera.height) {}

    Grid<float> draw(Film& film) {
        Grid<Visibility> noisy(film.width, film.height);
        Grid<float> depths(film.width, film.height);
        forEachPixel([&](int x, int y) {
            Sight& sight = sights_.at(x, y);
            sight = look(pixelCentre(x, y));
            depths.at(x, y) = sight.depth;
            if (sight.hasSurface() && isLit_) {
                noisy.at(x, y) = traceVisibility(sight, x, y);
            }
        });

        Film aliased(film.width, film.height);
        forEachPixel([&](int x, int y) {
            visibility_.at(x, y) = smoothedVisibility(noisy, x, y);
            aliased.at(x, y) = colorOf(sights_.at(x, y), pixelCentre(x, y), visibility_.at(x, y));
        });

        forEachPixel([&](int x, int y) {
            const vec3 color = aliased.at(x, y);
            // Where the first rays all miss the leaves of a sparse cut-out, no edge shows that they are there.
            const bool needsMoreRays = sights_.at(x, y).meetsFineCutOut || isEdgePixel(aliased, x, y);
            film.at(x, y) = needsMoreRays ? antialiased(color, x, y) : color;
        });
        return depths;
    }

private:
    template <class Visit>
    void forEachPixel(const Visit& visit) const {
        forEachRow(sights_.height, [&](int y) {
            for (int x = 0; x < sights_.width; ++x) {
                visit(x, y);
            }
        });
    }

    /// Where a ray from the camera meets the ground, which fades into the sky far from the subject.
    Sight groundAlong(vec3 ray) const {
        constexpr float halfHazeInSubjectSizes = 5;
        const vec3 eye = shot_.camera.eye;
        const std::optional<float>& groundHeight = environment_->groundHeight;
        Sight sight;
        if (groundHeight && eye.y > *groundHeight && ray.y < -1e-6F) {
            sight.depth = (*groundHeight - eye.y) / ray.y;
            sight.surface.position = eye + ray * sight.depth;
            sight.surface.color = environment_->groundColor;

            const float distance = glm::distance(sight.surface.position, environment_->subject.center());
            const float remoteness = distance / (halfHazeInSubjectSizes * subjectSize_);
            sight.haze = remoteness * remoteness / (1 + remoteness * remoteness);
        }
        return sight;
    }

    void addTransparentSurface(const SurfacePoint& surface, float depth, vec3 ray, Sight& sight) const {
        const float sun = shot_.surfaces->transmission(rayStart(surface, depth), environment_->sunDirection, endless);
        const vec3 fogColor = surface.isAdditive ? vec3(0) : environment_->horizon;
        const vec3 light = lightFrom(surface, depth, glm::normalize(ray), {.sun = sun, .sky = 1}, fogColor);
        sight.transparentLight += light * (surface.alpha * sight.transmission);
        sight.transmission *= surface.transmission();
    }

    /// The two sides of a thin wall may cross in a coarse level. An engine then draws the front that lies just behind
    /// the back, and nothing looks wrong.
    SurfacePoint frontJustBehindOr(const SurfacePoint& back, float distance, vec3 ray, float pixelWidth) const {
        constexpr float justBehind = 1.004F;
        const float from = std::nextafter(distance, endless);
        const std::optional<Hit> hit = shot_.surfaces->rays().trace(shot_.camera.eye, ray, from, distance * justBehind);
        if (!hit) {
            return back;
        }
        SurfacePoint front = shot_.surfaces->pointAt(*hit, ray, pixelWidth);
        // From there, the rays toward the light clear the back.
        front.position = back.position;
        return front;
    }

    /// Follows the ray of a place in the picture through transparent surfaces, up to the first opaque one.
    Sight look(vec2 pixel) const {
        // A ray into foliage passes many clear texels, which cost less than layers that must be shaded.
        constexpr int mostLayers = 1024;
        constexpr int mostShadedLayers = 64;
        constexpr float justBeyond = 1.00001F;
        const vec3 ray = shot_.camera.ray(pixel);
        Sight sight = groundAlong(ray);
        float from = 0;
        int shadedLayers = 0;
        for (int layer = 0;
             layer < mostLayers && shadedLayers < mostShadedLayers && sight.transmission > invisibleShare; ++layer) {
            const std::optional<Hit> hit = shot_.surfaces->rays().trace(shot_.camera.eye, ray, from, sight.depth);
            if (!hit) {
                break;
            }
            const float pixelWidth = hit->distance / shot_.camera.focal;
            SurfacePoint surface = shot_.surfaces->pointAt(*hit, ray, pixelWidth);
            if (surface.isUndrawnSide) {
                surface = frontJustBehindOr(surface, hit->distance, ray, pixelWidth);
            }
            sight.meetsFineCutOut = sight.meetsFineCutOut || surface.isFineCutOut;
            if (surface.alpha >= 1 && !surface.isAdditive) {
                sight.surface = surface;
                sight.depth = hit->distance;
                sight.haze = 0;
                break;
            }
            if (surface.alpha > 0) {
                addTransparentSurface(surface, hit->distance, ray, sight);
                ++shadedLayers;
            }
            from = hit->distance * justBeyond;
        }
        return sight;
    }

    /// The share of light that comes from one point of the sun's disc.
    float traceSunRay(vec3 start, std::size_t patternIndex) const {
        constexpr float sunRadius = 0.035F;
        const vec3 sun = environment_->sunDirection;
        const vec2 onDisc = sunPattern_.point(patternIndex) * sunRadius;
        const vec3 direction = sun + sunSide_ * onDisc.x + glm::cross(sun, sunSide_) * onDisc.y;
        return shot_.surfaces->transmission(start, direction, endless);
    }

    /// The share of light that comes from one direction above a surface. `basis` has the surface's normal last.
    float traceSkyRay(vec3 start, const mat3& basis, std::size_t patternIndex) const {
        const vec2 onDisc = skyPattern_.point(patternIndex);
        const float rise = std::sqrt(1 - glm::dot(onDisc, onDisc));
        const vec3 direction = basis[0] * onDisc.x + basis[1] * onDisc.y + basis[2] * rise;

        // The rays have many lengths, so that near things darken more than far ones.
        constexpr float goldenFraction = 0.618F;
        const float lengthShare = glm::fract(static_cast<float>(patternIndex) * goldenFraction);
        const float length = subjectSize_ * (0.02F + 0.2F * lengthShare);

        // The ground blocks only the rays that meet it early.
        constexpr float groundReach = 0.3F;
        const std::optional<float>& groundHeight = environment_->groundHeight;
        if (groundHeight && start.y + direction.y * length * groundReach < *groundHeight) {
            return 0;
        }
        return shot_.surfaces->transmission(start, direction, length);
    }

    /// Traces one pixel's share of the patterns.
    Visibility traceVisibility(const Sight& sight, int x, int y) const {
        const vec3 start = rayStart(sight.surface, sight.depth);
        const vec3 normal = sight.surface.facing;
        const vec3 tangent = perpendicular(normal);
        const mat3 basis(tangent, glm::cross(normal, tangent), normal);

        Visibility visibility{.sun = 0, .sky = 0};
        for (int ray = 0; ray < shadowRaysPerPixel; ++ray) {
            visibility.sun += traceSunRay(start, sunPattern_.indexFor(x, y, ray)) / shadowRaysPerPixel;
            visibility.sky += traceSkyRay(start, basis, skyPattern_.indexFor(x, y, ray)) / shadowRaysPerPixel;
        }
        return visibility;
    }

    /// How far two sights are from showing one smooth surface. Below 1, they do.
    float mismatch(const Sight& one, const Sight& other) const {
        constexpr float mostPixelsOffPlane = 2.5F;
        constexpr float mostBend = 0.3F;
        if (other.depth == endless) {
            return endless;
        }
        const vec3 between = other.surface.position - one.surface.position;
        const float metresOffPlane = std::abs(glm::dot(between, one.surface.facing));
        const float pixelsOffPlane = metresOffPlane * shot_.camera.focal / one.depth;
        const float bend = 1 - glm::dot(one.surface.facing, other.surface.facing);
        return std::max(pixelsOffPlane / mostPixelsOffPlane, bend / mostBend);
    }

    /// Averages the visibility over the neighbouring pixels that show the same surface.
    Visibility smoothedVisibility(const Grid<Visibility>& noisy, int x, int y) const {
        const Sight& own = sights_.at(x, y);
        if (own.depth == endless || isVisibilityUniform(noisy, x, y)) {
            return noisy.at(x, y);
        }

        Visibility sum{.sun = 0, .sky = 0};
        float sunCount = 0;
        float skyCount = 0;
        const BlurWindow window(noisy, x, y);
        for (int row = window.top; row <= window.bottom; ++row) {
            for (int column = window.left; column <= window.right; ++column) {
                const int distance = std::max(std::abs(row - y), std::abs(column - x));
                const bool isSameSurface = distance == 0 || mismatch(own, sights_.at(column, row)) < 1;
                if (!isSameSurface) {
                    continue;
                }
                sum.sky += noisy.at(column, row).sky;
                skyCount += 1;
                if (distance <= sunBlurRadius) {
                    sum.sun += noisy.at(column, row).sun;
                    sunCount += 1;
                }
            }
        }
        return {.sun = sum.sun / sunCount, .sky = sum.sky / skyCount};
    }

    /// The light of a surface that reaches the camera through the fog.
    vec3 lightFrom(const SurfacePoint& surface, float depth, vec3 direction, Visibility visibility,
                   vec3 fogColor) const {
        if (!isLit_) {
            return surface.emission;
        }
        const vec3 reflectedLight =
            shade(surface, -direction, depth, visibility, *environment_, shot_.scene->lights, *shot_.surfaces);
        return glm::mix(fogColor, surface.emission + reflectedLight, environment_->clarity(depth));
    }

    vec3 backgroundAlong(vec3 direction) const {
        if (environment_->backdrop) {
            return *environment_->backdrop;
        }
        if (!isLit_) {
            return vec3(dataBackground);
        }
        // Distant ground and fog fade into the colour of the horizon.
        const bool fadesIntoHorizon = environment_->groundHeight || environment_->fogDistance > 0;
        if (fadesIntoHorizon && direction.y < 0) {
            return environment_->horizon;
        }
        return environment_->sky(direction);
    }

    vec3 colorOf(const Sight& sight, vec2 pixel, Visibility visibility) const {
        const vec3 direction = glm::normalize(shot_.camera.ray(pixel));
        const vec3 background = backgroundAlong(direction);
        vec3 light = background;
        if (sight.hasSurface()) {
            const vec3 surfaceLight =
                lightFrom(sight.surface, sight.depth, direction, visibility, environment_->horizon);
            light = glm::mix(surfaceLight, background, sight.haze);
        }
        return sight.transparentLight + light * sight.transmission;
    }

    /// An extra ray of a pixel traces no shadows of its own. It borrows the visibility of that pixel, or of the
    /// neighbour that best shows the same surface.
    Visibility borrowedVisibility(const Sight& sight, int x, int y) const {
        constexpr float closeEnough = 0.5F;
        Visibility best = visibility_.at(x, y);
        if (!sight.hasSurface()) {
            return best;
        }

        float leastMismatch = mismatch(sight, sights_.at(x, y));
        for (int neighbour = 0; neighbour < 9 && leastMismatch > closeEnough; ++neighbour) {
            const int column = x + neighbour % 3 - 1;
            const int row = y + neighbour / 3 - 1;
            const float neighboursMismatch = mismatch(sight, sights_.near(column, row));
            if (neighboursMismatch < leastMismatch) {
                leastMismatch = neighboursMismatch;
                best = visibility_.near(column, row);
            }
        }
        return best;
    }

    /// Averages the colour at a pixel's centre with four more samples, on a rotated grid.
    vec3 antialiased(vec3 centreColor, int x, int y) const {
        constexpr std::array<vec2, 4> offsets{{{0.36F, 0.08F}, {0.92F, 0.36F}, {0.64F, 0.92F}, {0.08F, 0.64F}}};
        vec3 sum = centreColor;
        for (const vec2 offset : offsets) {
            const vec2 place = vec2(x, y) + offset;
            const Sight sight = look(place);
            sum += colorOf(sight, place, borrowedVisibility(sight, x, y));
        }
        return sum / (offsets.size() + 1.0F);
    }

    Shot shot_;
    const Environment* environment_;
    bool isLit_;
    float subjectSize_;
    vec3 sunSide_;  ///< Some direction at a right angle to the sun's.
    Grid<Sight> sights_;
    Grid<Visibility> visibility_;
    DiscPattern sunPattern_{sunBlurRadius};
    DiscPattern skyPattern_{skyBlurRadius};
};

}  // namespace

Grid<float> drawSurfaces(const Shot& shot, Film& film) { return SurfacePass(shot).draw(film); }

}  // namespace kiln::preview
