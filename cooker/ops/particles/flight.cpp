#include "ops/particles/flight.h"

#include "math/parallel.h"
#include "math/portable.h"

namespace kiln {
namespace {

/// Over a step, with the acceleration a at its start: v += a * once, and x += v * dt + a * twice.
struct Flight {
    float dt;
    float once;
    float twice;
};

Flight flightOver(double dt, double drag) {
    const double x = drag * dt;
    double second = 0;  // (e^-x - 1 + x) / x^2, by its series where that would cancel.
    if (x < 1) {
        for (int term = 17; term >= 2; --term) {
            second = (1 - x * second) * (1.0 / term);
        }
    } else {
        second = (portableExp(static_cast<float>(-x)) - 1.0 + x) / (x * x);
    }
    return {static_cast<float>(dt), static_cast<float>(dt * (1 - x * second)), static_cast<float>(dt * dt * second)};
}

template <class PullOf, class FlightOf>
void flyAlong(std::size_t first, std::size_t last, PullOf pullOf, float drag, FlightOf flightOf,
              const float* __restrict oldPosition, const float* __restrict oldVelocity, float* __restrict position,
              float* __restrict velocity, float* __restrict positionLoss, float* __restrict velocityLoss) {
    // Compensated sums: thousands of small steps would otherwise drift by more than a millimetre.
    for (std::size_t row = first; row < last; ++row) {
        const Flight flight = flightOf(row);
        const float acceleration = pullOf(row) - drag * oldVelocity[row];
        const float move = oldVelocity[row] * flight.dt + acceleration * flight.twice + positionLoss[row];
        const float push = acceleration * flight.once + velocityLoss[row];
        position[row] = oldPosition[row] + move;
        velocity[row] = oldVelocity[row] + push;
        positionLoss[row] = move - (position[row] - oldPosition[row]);
        velocityLoss[row] = push - (velocity[row] - oldVelocity[row]);
    }
}

template <class FlightOf>
void flyEach(Attributes& particles, Attributes& losses, const FlightForces& forces, const FlightOf& flightOf) {
    const Column oldPosition = particles.at("position");
    const Column oldVelocity = particles.at("velocity");
    const auto position = particles.create<3>("position").components;
    const auto velocity = particles.create<3>("velocity").components;
    const auto positionLoss = edit<3>(losses.columns.at("position")).components;
    const auto velocityLoss = edit<3>(losses.columns.at("velocity")).components;
    parallelRanges(particles.size, 16384, [&](std::size_t first, std::size_t last) {
        for (std::size_t axis = 0; axis < 3; ++axis) {
            const auto pulledBy = [&](auto pullOf) {
                flyAlong(first, last, pullOf, forces.drag, flightOf, oldPosition.floats(axis).data(),
                         oldVelocity.floats(axis).data(), position[axis], velocity[axis], positionLoss[axis],
                         velocityLoss[axis]);
            };
            const float gravity = forces.gravity[static_cast<int>(axis)];
            if (forces.pull) {
                pulledBy([gravity, pull = forces.pull->floats(axis).data()](std::size_t row) {
                    return gravity + pull[row];
                });
            } else {
                pulledBy([gravity](std::size_t) { return gravity; });
            }
        }
    });
}

}  // namespace

void fly(Attributes& particles, Attributes& losses, const FlightForces& forces, double dt) {
    flyEach(particles, losses, forces, [flight = flightOver(dt, forces.drag)](std::size_t) { return flight; });
}

void fly(Attributes& particles, Attributes& losses, const FlightForces& forces, std::span<const float> dts) {
    std::vector<Flight> flights(dts.size());
    std::ranges::transform(dts, flights.begin(), [&](float dt) { return flightOver(dt, forces.drag); });
    flyEach(particles, losses, forces, [each = flights.data()](std::size_t row) { return each[row]; });
}

}  // namespace kiln
