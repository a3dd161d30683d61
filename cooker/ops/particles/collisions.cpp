#include "ops/particles/collisions.h"

#include "math/parallel.h"

namespace kiln {
namespace {

struct Hit {
    std::uint32_t row = 0;
    vec3 position;
    vec3 velocity;
    vec3 normal;
    float ago = 0;
};

/// What is left of one particle's step, as a parabola.
struct Arc {
    vec3 position;
    vec3 velocity;
    vec3 acceleration;
    float dt = 0;
    vec3 end;
    vec3 endVelocity;
};

/// How far off a surface a particle is put, so that rounding cannot leave it behind.
float skinAt(vec3 position) {
    return 2e-5F + 1e-6F * std::max({std::abs(position.x), std::abs(position.y), std::abs(position.z)});
}

vec3 slowed(vec3 velocity, float loss) {
    const float speed = glm::length(velocity);
    return speed > loss ? velocity * (1 - loss / speed) : vec3(0);
}

vec3 along(vec3 vector, vec3 normal) { return vector - normal * glm::dot(vector, normal); }

/// The contact was found on the arc's chord. This is when the arc itself comes down to that height, so that a bounce
/// neither gains nor loses energy by the size of the step.
float timeToContact(const Arc& arc, const Contact& contact) {
    const vec3 toContact = contact.position - arc.position - contact.velocity * (contact.share * arc.dt);
    const float drop = std::min(glm::dot(toContact, contact.normal) + 1.5F * skinAt(contact.position), 0.0F);
    const float rise = glm::dot(arc.velocity - contact.velocity, contact.normal);
    const float pull = glm::dot(arc.acceleration, contact.normal);
    const float arrival = -std::sqrt(std::max(rise * rise + 2 * pull * drop, 0.0F));
    const float time = rise < 0   ? 2 * drop / (rise + arrival)
                       : pull < 0 ? (arrival - rise) / pull
                                  : contact.share * arc.dt;
    return std::clamp(time, 0.0F, arc.dt);
}

/// Takes the arc up to the contact. Returns what the chord fell short of it along the surface.
vec3 arrive(Arc& arc, const Contact& contact) {
    const float time = timeToContact(arc, contact);
    const vec3 reached = arc.position + (arc.velocity + arc.acceleration * (time / 2)) * time;
    arc.position = contact.position + contact.velocity * (time - contact.share * arc.dt) +
                   contact.normal * skinAt(contact.position);
    arc.velocity += arc.acceleration * time;
    arc.dt -= time;
    return along(reached - arc.position, contact.normal);
}

/// Coulomb friction: the surface takes sideways speed in proportion to how hard it pushes back.
void rebound(Arc& arc, const Contact& contact, vec3 shortfall, float bounce, float friction) {
    const vec3 normal = contact.normal;
    const vec3 relative = arc.velocity - contact.velocity;
    const float into = std::max(-glm::dot(relative, normal), 0.0F);
    const float pull = glm::dot(arc.acceleration, normal);
    const float away = bounce * into + std::max(glm::dot(relative, normal), 0.0F);
    const bool slides = away + pull * arc.dt / 2 <= 0;
    const vec3 sideways = slowed(along(relative, normal), friction * (into + (slides ? 0 : bounce * into)));
    if (slides) {
        const vec3 atEnd = slowed(sideways + along(arc.acceleration, normal) * arc.dt, -friction * pull * arc.dt);
        arc.acceleration = arc.dt > 0 ? (atEnd - sideways) / arc.dt : vec3(0);
    }
    arc.velocity = contact.velocity + sideways + (slides ? vec3(0) : normal * away);
    arc.end = arc.position + shortfall + (arc.velocity + arc.acceleration * (arc.dt / 2)) * arc.dt;
    arc.endVelocity = arc.velocity + arc.acceleration * arc.dt;
}

class Collider {
public:
    Collider(Attributes& particles, Attributes& hidden, double now, const Collisions& collisions)
        : collisions_(&collisions),
          now_(now),
          bounces_(collisions.bounce.evaluate(particles)),
          frictions_(collisions.friction.evaluate(particles)),
          radii_(collisions.radius.evaluate(particles)),
          positions_(edit<3>(particles.columns.at("position"))),
          velocities_(edit<3>(particles.columns.at("velocity"))),
          ages_(particles.at("age").floats().data()),
          lives_(particles.columns.at("life").editFloats()),
          counts_(particles.columns.at("hits").components[0].edit()),
          stuck_(hidden.columns.at("stuck").components[0].edit()),
          weights_(edit<2>(hidden.columns.at("weights"))) {}

    void correct(std::uint32_t row, vec3 position, vec3 velocity, float dt, std::vector<Hit>& hits) const {
        if (dt <= 0) {
            return;
        }
        Arc arc{position, velocity, (velocities_[row] - velocity) / dt, dt, positions_[row], velocities_[row]};
        if (stuck_[row] != 0) {
            follow(arc, {stuck_[row] - 2, weights_[row]});
        } else {
            bounceAbout(row, arc, hits);
        }
        positions_.set(row, arc.end);
        velocities_.set(row, arc.endVelocity);
    }

private:
    void follow(Arc& arc, const Anchor& anchor) const {
        arc.endVelocity = collisions_->colliders->velocityAt(anchor);
        arc.end = arc.position + arc.endVelocity * arc.dt;
    }

    void bounceAbout(std::uint32_t row, Arc& arc, std::vector<Hit>& hits) const {
        constexpr int mostContacts = 4;
        // Anything slower than one step's fall is at rest on the surface, not hitting it.
        const float gentlest = 1.5F * glm::length(arc.acceleration) * arc.dt + 1e-4F;
        for (int contacts = 0; contacts < mostContacts; ++contacts) {
            const auto contact = collisions_->colliders->firstContact(
                {arc.position, arc.end, now_ - arc.dt, now_, std::max(radii_.floats()[row], 0.0F)});
            if (!contact) {
                return;
            }
            const vec3 shortfall = arrive(arc, *contact);
            const bool isHard = glm::dot(contact->velocity - arc.velocity, contact->normal) > gentlest;
            if (ages_[row] - arc.dt < lives_[row] && (counts_[row] == 0 || isHard)) {
                ++counts_[row];
                hits.push_back({row, arc.position, arc.velocity, contact->normal, arc.dt});
            }
            if (collisions_->onHit == OnHit::Stick) {
                stuck_[row] = contact->anchor.triangle + 2;
                weights_.set(row, contact->anchor.weights);
                follow(arc, contact->anchor);
                return;
            }
            if (collisions_->onHit == OnHit::Die) {
                // A death is traced back along the velocity, which this undoes.
                lives_[row] = std::min(lives_[row], ages_[row] - arc.dt);
                arc.end = arc.position + arc.velocity * arc.dt;
                arc.endVelocity = arc.velocity;
                return;
            }
            rebound(arc, *contact, shortfall, std::max(bounces_.floats()[row], 0.0F),
                    std::max(frictions_.floats()[row], 0.0F));
        }
        // It is wedged in a corner.
        arc.end = arc.position;
        arc.endVelocity = arc.velocity;
    }

    const Collisions* collisions_;
    double now_;
    Column bounces_;
    Column frictions_;
    Column radii_;
    VectorView<3, float> positions_;
    VectorView<3, float> velocities_;
    const float* ages_;
    float* lives_;
    std::uint32_t* counts_;
    std::uint32_t* stuck_;  ///< 0 while it is free, else 2 more than its anchor's triangle.
    VectorView<2, float> weights_;
};

Attributes pointsOf(std::span<const Hit> hits, const Attributes& particles) {
    std::vector<std::uint32_t> rows(hits.size());
    std::ranges::transform(hits, rows.begin(), &Hit::row);
    Attributes points = gather(particles, rows);
    const auto positions = points.create<3>("position");
    const auto velocities = points.create<3>("velocity");
    const auto normals = points.create<3>("normal");
    float* ago = points.create<1>("ago").components[0];
    for (std::size_t at = 0; at < hits.size(); ++at) {
        positions.set(at, hits[at].position);
        velocities.set(at, hits[at].velocity);
        normals.set(at, hits[at].normal);
        ago[at] = hits[at].ago;
    }
    return points;
}

}  // namespace

Attributes collide(Attributes& particles, Attributes& hidden, const Attributes& before, std::span<const float> dts,
                   double now, const Collisions& collisions) {
    constexpr std::size_t grain = 2048;
    const Collider collider(particles, hidden, now, collisions);
    std::vector<std::vector<Hit>> found(particles.size / grain + 1);
    parallelRanges(particles.size, grain, [&](std::size_t first, std::size_t last) {
        const auto positions = before.positions();
        const auto velocities = before.view<3>("velocity");
        for (auto row = static_cast<std::uint32_t>(first); row < last; ++row) {
            collider.correct(row, positions[row], velocities[row], dts[row], found[first / grain]);
        }
    });
    std::vector<Hit> hits;
    std::ranges::for_each(found, [&](const auto& part) { hits.insert(hits.end(), part.begin(), part.end()); });
    return pointsOf(hits, particles);
}

}  // namespace kiln
