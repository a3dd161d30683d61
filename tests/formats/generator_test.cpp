// Tests the playing of cooked assets by the loader's Generator.
#include <future>
#include <thread>

#include "support/allocations.h"
#include "support/project.h"
#include "support/surface.h"

namespace kiln::test {
namespace {

using doctest::Approx;
using runtime::Generator;

/// This graph lasts half a second at ten frames a second. Particle n flies along X from (0, n) and lives for 0.25 s.
constexpr const char* jetGraph = R"x({ "procGraph": 1,
    "timeline": { "fps": 10, "frames": 5 },
    "inputs": { "speed": { "type": "float", "default": 10, "max": 99 } },
    "nodes": {
        "dots": { "op": "particles.simulate", "rate": 10,
                  "birth": "position.y = id; velocity.x = $speed; life = 0.25; rotation = euler(vec3(0))",
                  "step": "rotation = euler(vec3(0, age * 10, 0)) * (frame % 2 == 0 ? 1 : -1)" },
        "box": { "op": "mesh.cube", "size": "1 + time" } },
    "outputs": { "dots": { "from": "@dots" }, "shell": { "from": "@box" } } })x";

double playedSpeed(const Generator& generator) { return generator.asset()->params().at("speed").numbers.at(0); }

void playHundredTicks(Generator& generator) {
    for (int tick = 0; tick < 100; ++tick) {
        generator.update(0.017);
    }
}

}  // namespace

TEST_CASE("a generator blends by id between frames, and never into a stranger or across the end") {
    const Project project;
    project.cook(jetGraph);
    auto generator = Generator::create(project.library(), "g");
    generator->update(0.225);
    const runtime::Table& dots = generator->layers()[0].frame->points;
    REQUIRE(dots.rows == 3);
    CHECK(near(positionAt(dots, 0), {2, 0, 0}, 0.001));
    CHECK(near(positionAt(dots, 1), {1.25, 1, 0}, 0.001));

    const float secondDotRotationY = dots.floats("rotation")[5];
    const double secondDotAngle = 2 * std::asin(secondDotRotationY);
    CHECK(secondDotAngle == Approx(1.25).epsilon(0.01));
    CHECK(Surface(*generator->layers()[1].frame).max.x == Approx(1.225 / 2).epsilon(0.001));

    generator->update(0.25);
    CHECK(Surface(*generator->layers()[1].frame).max.x == Approx(0.7).epsilon(0.001));

    // This transform doubles the size, turns X to -Z, and moves by 100 m along X.
    generator->setTransform({0, 0, -2, 0, 2, 0, 2, 0, 0, 100, 0, 0});
    CHECK(generator->bounds()->min[2] == Approx(-2 * 2.025).epsilon(0.001));
    CHECK(generator->bounds()->max[0] == Approx(101.4).epsilon(0.001));
}

TEST_CASE("a play holds, loops or hides at its end, and says so each time") {
    const Project project;
    project.cook(jetGraph);
    for (const auto ending : {runtime::Ending::Hold, runtime::Ending::Loop, runtime::Ending::Hide}) {
        int finishes = 0;
        const runtime::GeneratorOptions options{
            .playOn = runtime::PlayOn::Manual, .ending = ending, .onFinished = [&] { ++finishes; }};
        auto generator = Generator::create(project.library(), "g", options);
        generator->update(1);
        CHECK(generator->time() == 0);

        generator->play();
        generator->setSpeed(2);
        for (int tick = 0; tick < 12; ++tick) {
            generator->update(0.05);
        }

        const bool loops = ending == runtime::Ending::Loop;
        const int expectedFinishes = loops ? 2 : 1;
        const double expectedTime = loops ? 0.2 : 0.5;
        CHECK(finishes == expectedFinishes);
        CHECK(generator->time() == Approx(expectedTime));
        CHECK(generator->isPlaying() == loops);
        CHECK(generator->layers().empty() == (ending == runtime::Ending::Hide));

        generator->seek(0.1);
        generator->pause();
        generator->update(1);
        CHECK(generator->layers()[0].frame->points.rows == 2);
    }
}

TEST_CASE("generators share their frames, and a warm play allocates nothing") {
    const Project project;
    project.cook(jetGraph);
    const runtime::Library library = project.library();
    auto looping = Generator::create(library, "g", {.ending = runtime::Ending::Loop});
    CHECK(looping->layers()[0].frame == Generator::create(library, "g")->layers()[0].frame);

    playHundredTicks(*looping);
    const std::size_t allocationsWhenWarm = allocationCount();
    playHundredTicks(*looping);
    const std::size_t allocations = allocationCount() - allocationsWhenWarm;
    CHECK(allocations == 0);
}

TEST_CASE("for parameters that were not baked the host gets an error, the nearest bake, or a cook in the background") {
    const Project project;
    project.cook(jetGraph);
    project.cook(jetGraph, {"speed=30"});
    auto strict = Generator::create(project.library(), "g");
    CHECK(*strict->setParams({{"speed", 30}}));
    CHECK_SAYS(strict->setParams({{"speed", 24}}).error().message, "it is cooked for speed=10 and speed=30");
    CHECK(playedSpeed(*strict) == 30);

    const auto nearest =
        Generator::create(project.library(), "g", {.params = {{"speed", 24}}, .unbaked = runtime::Unbaked::Nearest});
    CHECK(playedSpeed(*nearest) == 30);

    // The background cook waits at a gate, so that the test can watch the old bake play on.
    std::promise<void> gate;
    const std::shared_future<void> gateOpened = gate.get_future().share();
    const auto cookAfterGate = [&](const std::string& asset, const runtime::Params& params) {
        gateOpened.wait();
        return project.kiln("cook " + asset + " -p " + describe(params)).status == 0;
    };
    auto cooking =
        Generator::create(project.library(), "g", {.unbaked = runtime::Unbaked::Cook, .cook = cookAfterGate});
    CHECK_FALSE(*cooking->setParams({{"speed", 50}}));
    CHECK_FALSE(*cooking->setParams({{"speed", 60}}));
    CHECK(cooking->setParams({{"speed", 100}}).error().code == runtime::ErrorCode::BadArgument);

    cooking->update(0.1);
    CHECK(playedSpeed(*cooking) == 10);

    gate.set_value();
    for (int tick = 0; tick < 10'000 && cooking->isCooking(); ++tick) {
        std::this_thread::sleep_for(std::chrono::milliseconds(2));
        cooking->update(0);
    }
    CHECK(playedSpeed(*cooking) == 60);
    CHECK(cooking->time() == Approx(0.1));
}

}  // namespace kiln::test
