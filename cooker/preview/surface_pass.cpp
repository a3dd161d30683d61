// Each pixel traces few shadow and sky rays, and its neighbours trace the others of one even pattern, so averaging
// over neighbours on the same surface leaves no noise. Only pixels on an edge get more rays from the camera.
#include <numbers>

#include "preview/passes.h"

namespace kiln::preview {
namespace {

constexpr int sunReach = 1;
constexpr int skyReach = 2;
constexpr int raysInPixel = 2;

/// What a ray from the camera meets.
struct Sight {
    SurfacePoint point;  ///< The opaque surface, if `depth` is finite.
    float depth = endless;
    float haze = 0;    ///< The share of it that has faded into the sky.
    vec3 veil{0};      ///< The light of transparent surfaces before it.
    float passed = 1;  ///< What they let through.
};

/// Point `index` of `count` that cover the unit disc evenly.
vec2 discPoint(int index, int count) {
    const float angle = static_cast<float>(index) * std::numbers::pi_v<float> * (3 - std::sqrt(5.0F));
    return vec2(std::cos(angle), std::sin(angle)) *
           std::sqrt((static_cast<float>(index) + 0.5F) / static_cast<float>(count));
}

std::vector<vec2> discPattern(int reach) {
    const int count = (2 * reach + 1) * (2 * reach + 1) * raysInPixel;
    std::vector<vec2> points;
    points.reserve(static_cast<std::size_t>(count));
    for (int index = 0; index < count; ++index) {
        points.push_back(discPoint(index * 7 % count, count));
    }
    return points;
}

std::size_t patternStart(int x, int y, int reach) {
    const int side = 2 * reach + 1;
    const int start = (x % side + y % side * side) * raysInPixel;
    return static_cast<std::size_t>(start);
}

class SurfacePass {
public:
    explicit SurfacePass(const Shot& shot)
        : shot_(shot),
          environment_(shot.environment),
          isLit_(shot.scene->legend.attribute.empty()),
          size_(std::max(glm::length(environment_->subject.size()), 1e-6F)),
          sights_(shot.camera.width, shot.camera.height),
          visibility_(shot.camera.width, shot.camera.height) {}

    Grid<float> draw(Film& film) {
        Grid<Visibility> noisy(film.width, film.height);
        Grid<float> depths(film.width, film.height);
        forEachPixel([&](int x, int y) {
            const Sight& sight = sights_.at(x, y) = look(vec2(x, y) + 0.5F);
            depths.at(x, y) = sight.depth;
            noisy.at(x, y) = sight.depth < endless && isLit_ ? probe(sight, x, y) : Visibility();
        });
        Film first(film.width, film.height);
        forEachPixel([&](int x, int y) {
            visibility_.at(x, y) =
                sights_.at(x, y).depth == endless || isEven(noisy, x, y) ? noisy.at(x, y) : smoothed(noisy, x, y);
            first.at(x, y) = colorOf(sights_.at(x, y), vec2(x, y) + 0.5F, visibility_.at(x, y));
        });
        forEachPixel([&](int x, int y) {
            film.at(x, y) = isEdge(first, x, y) ? antialiased(first.at(x, y), x, y) : first.at(x, y);
        });
        return depths;
    }

private:
    template <class Paint>
    void forEachPixel(const Paint& paint) const {
        forEachRow(sights_.height, [&](int y) {
            for (int x = 0; x < sights_.width; ++x) {
                paint(x, y);
            }
        });
    }

    Sight groundAlong(vec3 ray) const {
        const vec3 eye = shot_.camera.eye;
        Sight sight;
        if (environment_->groundHeight && eye.y > *environment_->groundHeight && ray.y < -1e-6F) {
            sight.depth = (*environment_->groundHeight - eye.y) / ray.y;
            sight.point.position = eye + ray * sight.depth;
            sight.point.color = environment_->groundColor;
            const float away = glm::distance(sight.point.position, environment_->subject.center()) / (5 * size_);
            sight.haze = away * away / (1 + away * away);
        }
        return sight;
    }

    Sight look(vec2 pixel) const {
        const vec3 ray = shot_.camera.ray(pixel);
        Sight sight = groundAlong(ray);
        float from = 0;
        for (int layer = 0; layer < 64 && sight.passed > 0.004F; ++layer) {
            const auto hit = shot_.surfaces->rays().trace(shot_.camera.eye, ray, from, sight.depth);
            if (!hit) {
                break;
            }
            const SurfacePoint point = shot_.surfaces->at(*hit, ray, hit->distance / shot_.camera.focal);
            if (point.alpha >= 1 && !point.adds) {
                return {point, hit->distance, 0, sight.veil, sight.passed};
            }
            if (point.alpha > 0) {
                const float sun =
                    shot_.surfaces->transmission(rayStart(point, hit->distance), environment_->sunDirection, endless);
                const vec3 light = lightFrom(point, hit->distance, glm::normalize(ray), {sun, 1},
                                             point.adds ? vec3(0) : environment_->horizon);
                sight.veil += light * (point.alpha * sight.passed);
                sight.passed *= point.adds ? 1 : 1 - point.alpha;
            }
            from = hit->distance * 1.00001F;
        }
        return sight;
    }

    Visibility probe(const Sight& sight, int x, int y) const {
        constexpr float sunRadius = 0.035F;
        const SurfacePoint& point = sight.point;
        const vec3 start = rayStart(point, sight.depth);
        const vec3 sun = environment_->sunDirection;
        const vec3 side = perpendicular(point.facing);
        const vec3 other = glm::cross(point.facing, side);
        Visibility seen{0, 0};
        for (std::size_t ray = 0; ray < raysInPixel; ++ray) {
            const vec2 onSun = sunPattern_[patternStart(x, y, sunReach) + ray] * sunRadius;
            const std::size_t index = patternStart(x, y, skyReach) + ray;
            const vec2 onSky = skyPattern_[index];
            const vec3 skyward =
                side * onSky.x + other * onSky.y + point.facing * std::sqrt(1 - glm::dot(onSky, onSky));
            // Rays of many lengths, so that near things darken more than far ones.
            const float reach = size_ * (0.02F + 0.2F * glm::fract(static_cast<float>(index) * 0.618F));
            const bool meetsGround =
                environment_->groundHeight && start.y + skyward.y * reach * 0.3F < *environment_->groundHeight;
            seen.sun += shot_.surfaces->transmission(
                            start, sun + sunSide_ * onSun.x + glm::cross(sun, sunSide_) * onSun.y, endless) /
                        raysInPixel;
            seen.sky += (meetsGround ? 0 : shot_.surfaces->transmission(start, skyward, reach)) / raysInPixel;
        }
        return seen;
    }

    /// How far two pixels are from showing one smooth surface; below 1 they do.
    float mismatch(const Sight& one, const Sight& other) const {
        if (other.depth == endless) {
            return endless;
        }
        const float apart = std::abs(glm::dot(other.point.position - one.point.position, one.point.facing)) *
                            shot_.camera.focal / one.depth;
        return std::max(apart / 2.5F, (1 - glm::dot(one.point.facing, other.point.facing)) / 0.3F);
    }

    static bool isEven(const Grid<Visibility>& noisy, int x, int y) {
        const Visibility own = noisy.at(x, y);
        for (int row = std::max(y - skyReach, 0); row <= std::min(y + skyReach, noisy.height - 1); ++row) {
            for (int column = std::max(x - skyReach, 0); column <= std::min(x + skyReach, noisy.width - 1); ++column) {
                if (noisy.at(column, row).sun != own.sun || noisy.at(column, row).sky != own.sky) {
                    return false;
                }
            }
        }
        return true;
    }

    Visibility smoothed(const Grid<Visibility>& noisy, int x, int y) const {
        const Sight& own = sights_.at(x, y);
        vec2 sun(0);
        vec2 sky(0);
        for (int row = std::max(y - skyReach, 0); row <= std::min(y + skyReach, noisy.height - 1); ++row) {
            for (int column = std::max(x - skyReach, 0); column <= std::min(x + skyReach, noisy.width - 1); ++column) {
                if ((row == y && column == x) || mismatch(own, sights_.at(column, row)) < 1) {
                    sky += vec2(noisy.at(column, row).sky, 1);
                    sun += std::max(std::abs(row - y), std::abs(column - x)) <= sunReach
                               ? vec2(noisy.at(column, row).sun, 1)
                               : vec2(0);
                }
            }
        }
        return {sun.x / sun.y, sky.x / sky.y};
    }

    vec3 lightFrom(const SurfacePoint& point, float depth, vec3 direction, Visibility visibility, vec3 fog) const {
        if (!isLit_) {
            return point.emission;
        }
        const vec3 light = point.emission + shade(point, -direction, depth, visibility, *environment_,
                                                  shot_.scene->lights, *shot_.surfaces);
        return glm::mix(fog, light, environment_->clarity(depth));
    }

    vec3 colorOf(const Sight& sight, vec2 pixel, Visibility visibility) const {
        const vec3 direction = glm::normalize(shot_.camera.ray(pixel));
        const bool overGround = environment_->groundHeight || environment_->fogDistance > 0;
        const vec3 beyond = environment_->backdrop          ? *environment_->backdrop
                            : !isLit_                       ? vec3(0.015F)
                            : overGround && direction.y < 0 ? environment_->horizon
                                                            : environment_->sky(direction);
        const vec3 light =
            sight.depth < endless
                ? glm::mix(lightFrom(sight.point, sight.depth, direction, visibility, environment_->horizon), beyond,
                           sight.haze)
                : beyond;
        return sight.veil + light * sight.passed;
    }

    static bool isEdge(const Film& film, int x, int y) {
        const vec3 own = film.at(x, y);
        return std::ranges::any_of(
            std::array{film.near(x - 1, y), film.near(x + 1, y), film.near(x, y - 1), film.near(x, y + 1)},
            [&](vec3 other) {
                return glm::any(glm::greaterThan(glm::abs(other - own), (other + own) * 0.09F + 0.003F));
            });
    }

    vec3 antialiased(vec3 centre, int x, int y) const {
        constexpr std::array<vec2, 4> offsets{{{0.36F, 0.08F}, {0.92F, 0.36F}, {0.64F, 0.92F}, {0.08F, 0.64F}}};
        vec3 sum = centre;
        for (const vec2 offset : offsets) {
            const Sight sight = look(vec2(x, y) + offset);
            std::pair best(0.5F, visibility_.at(x, y));
            best.first = sight.depth < endless ? mismatch(sight, sights_.at(x, y)) : 0;
            for (int neighbour = 0; neighbour < 9 && best.first > 0.5F; ++neighbour) {
                const int column = x + neighbour % 3 - 1;
                const int row = y + neighbour / 3 - 1;
                if (const float apart = mismatch(sight, sights_.near(column, row)); apart < best.first) {
                    best = {apart, visibility_.near(column, row)};
                }
            }
            sum += colorOf(sight, vec2(x, y) + offset, best.second);
        }
        return sum / (offsets.size() + 1.0F);
    }

    Shot shot_;
    const Environment* environment_;
    bool isLit_;
    float size_;
    Grid<Sight> sights_;
    Grid<Visibility> visibility_;
    vec3 sunSide_ = perpendicular(environment_->sunDirection);
    std::vector<vec2> sunPattern_ = discPattern(sunReach);
    std::vector<vec2> skyPattern_ = discPattern(skyReach);
};

}  // namespace

Grid<float> drawSurfaces(const Shot& shot, Film& film) { return SurfacePass(shot).draw(film); }

}  // namespace kiln::preview
