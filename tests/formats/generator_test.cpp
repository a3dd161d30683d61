#include <future>
#include <thread>

#include "support/allocations.h"
#include "support/project.h"
#include "support/surface.h"

namespace kiln::test {
namespace {

using doctest::Approx;
using runtime::Generator;

/// Half a second at ten frames a second. Particle n flies along X from (0, n) and lives for 0.25 s.
constexpr const char* jet =
    R"x({ "procGraph": 1, "timeline": { "fps": 10, "frames": 5 }, "inputs": { "speed": { "type": "float", "default": 10, "max": 99 } },
    "nodes": { "dots": { "op": "particles.simulate", "rate": 10, "birth": "position.y = id; velocity.x = $speed; life = 0.25; rotation = euler(vec3(0))",
                         "step": "rotation = euler(vec3(0, age * 10, 0)) * (frame % 2 == 0 ? 1 : -1)" },
               "box": { "op": "mesh.cube", "size": "1 + time" } },
    "outputs": { "dots": { "from": "@dots" }, "shell": { "from": "@box" } } })x";

runtime::Library libraryOf(const Project& project) { return *runtime::Library::open(project.path(".kiln")); }

double speedOf(const Generator& generator) { return generator.asset()->params().at("speed").numbers.at(0); }

}  // namespace

TEST_CASE("a generator blends by id between frames, and never into a stranger or across the end") {
    const Project project;
    project.cook(jet);
    auto generator = Generator::create(libraryOf(project), "g");
    generator->update(0.225);
    const runtime::Table& dots = generator->layers()[0].frame->points;
    REQUIRE(dots.rows == 3);
    CHECK(near(vectorAt(dots, "position", 0), {2, 0, 0}, 0.001));
    CHECK(near(vectorAt(dots, "position", 1), {1.25, 1, 0}, 0.001));
    CHECK(2 * std::asin(dots.floats("rotation")[5]) == Approx(1.25).epsilon(0.01));
    CHECK(Surface(*generator->layers()[1].frame).max.x == Approx(1.225 / 2).epsilon(0.001));
    generator->update(0.25);
    CHECK(Surface(*generator->layers()[1].frame).max.x == Approx(0.7).epsilon(0.001));
    generator->setTransform({0, 0, -2, 0, 2, 0, 2, 0, 0, 100, 0, 0});
    CHECK(generator->bounds()->min[2] == Approx(-2 * 2.025).epsilon(0.001));
    CHECK(generator->bounds()->max[0] == Approx(101.4).epsilon(0.001));
}

TEST_CASE("a play holds, loops or hides at its end, and says so each time") {
    const Project project;
    project.cook(jet);
    for (const auto ending : {runtime::Ending::Hold, runtime::Ending::Loop, runtime::Ending::Hide}) {
        int finishes = 0;
        auto generator =
            Generator::create(libraryOf(project), "g",
                              {.playOn = runtime::PlayOn::Manual, .ending = ending, .onFinished = [&] { ++finishes; }});
        generator->update(1);
        CHECK(generator->time() == 0);
        generator->play();
        generator->setSpeed(2);
        for (int tick = 0; tick < 12; ++tick) {
            generator->update(0.05);
        }
        const bool loops = ending == runtime::Ending::Loop;
        CHECK(finishes == (loops ? 2 : 1));
        CHECK(generator->time() == Approx(loops ? 0.2 : 0.5));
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
    project.cook(jet);
    const runtime::Library library = libraryOf(project);
    auto one = Generator::create(library, "g", {.ending = runtime::Ending::Loop});
    CHECK(one->layers()[0].frame == Generator::create(library, "g")->layers()[0].frame);
    std::size_t allocations = 0;
    for (int round = 0; round < 2; ++round) {
        allocations = allocationCount();
        for (int tick = 0; tick < 100; ++tick) {
            one->update(0.017);
        }
        allocations = allocationCount() - allocations;
    }
    CHECK(allocations == 0);
}

TEST_CASE("for parameters that were not baked the host gets an error, the nearest bake, or a cook in the background") {
    const Project project;
    project.cook(jet);
    project.cook(jet, {"speed=30"});
    auto strict = Generator::create(libraryOf(project), "g");
    CHECK(*strict->setParams({{"speed", 30}}));
    CHECK_SAYS(strict->setParams({{"speed", 24}}).error().message, "it is cooked for speed=10 and speed=30");
    CHECK(speedOf(*strict) == 30);
    CHECK(speedOf(*Generator::create(libraryOf(project), "g",
                                     {.params = {{"speed", 24}}, .unbaked = runtime::Unbaked::Nearest})) == 30);

    std::promise<void> gate;
    const auto cook = [&, opened = gate.get_future().share()](const std::string& asset, const runtime::Params& params) {
        opened.wait();
        return project.kiln("cook " + asset + " -p " + describe(params)).status == 0;
    };
    auto patient = Generator::create(libraryOf(project), "g", {.unbaked = runtime::Unbaked::Cook, .cook = cook});
    CHECK(!*patient->setParams({{"speed", 50}}));
    CHECK(!*patient->setParams({{"speed", 60}}));
    CHECK(patient->setParams({{"speed", 100}}).error().code == runtime::ErrorCode::BadArgument);
    patient->update(0.1);
    CHECK(speedOf(*patient) == 10);
    gate.set_value();
    for (int tick = 0; tick < 10'000 && patient->isCooking(); ++tick) {
        std::this_thread::sleep_for(std::chrono::milliseconds(2));
        patient->update(0);
    }
    CHECK(speedOf(*patient) == 60);
    CHECK(patient->time() == Approx(0.1));
}

}  // namespace kiln::test
