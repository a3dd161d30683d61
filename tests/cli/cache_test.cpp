// Tests `kiln cache`, and the cache under concurrent use, sudden death and a failing disk.
#include <fmt/core.h>

#include "support/sweeps.h"

namespace kiln::test {
namespace {

namespace fs = std::filesystem;

/// Makes it look as if an hour had passed since each cache file's last use.
void ageCache(const Project& project) {
    for (const fs::path& file : project.filesIn(".kiln")) {
        fs::last_write_time(file, fs::last_write_time(file) - std::chrono::hours(1));
    }
}

/// Cycles through forced sweeps, plain sweeps and collections.
std::string commandToKill(int moment, const std::string& sweep) {
    if (moment % 5 == 4) {
        return "cache gc --max-size 100K";
    }
    if (moment % 2 == 0) {
        return sweep + " --force";
    }
    return sweep;
}

}  // namespace

TEST_CASE("gc removes what was used longest ago, leaves other files alone, and an open asset survives it") {
    const Project project;
    writeSweptGraph(project);
    for (const char* seed : {"1", "2", "3", "1"}) {
        report(project, std::string("cook g.procGraph -p seed=") + seed);
        ageCache(project);
    }

    project.write(".kiln/objects/notes.txt", "mine");
    project.write(".kiln/tmp/.kiln-1-1.part", "half written");
    ageCache(project);
    const Json stats = report(project, "cache stats");
    CHECK(stats["variants_by_asset"]["g"] == 3);

    const runtime::Library library = project.library();
    const runtime::Asset openAsset = *library.find("g", {{"seed", 2}});

    const std::size_t limit = stats["bytes"].get<std::size_t>() * 4 / 5;
    const Json collected = report(project, "cache gc --max-size " + std::to_string(limit));
    CHECK(collected["bytes"] == report(project, "cache stats")["bytes"]);
    CHECK(report(project, "cache stats")["bytes"] <= limit);
    CHECK_FALSE(library.find("g", {{"seed", 2}}));
    CHECK(isAllCached(report(project, "sweep g.procGraph --vary seed=1,3")));
    CHECK(report(project, "cache verify")["damaged"] == 0);

    ageCache(project);
    CHECK(report(project, "cache gc --max-size 0")["bytes"] == 0);
    CHECK(project.filesIn(".kiln").size() == 2);
    CHECK(project.read(".kiln/objects/notes.txt") == "mine");
    CHECK(openAsset.frame("rock", /*frame=*/0, /*level=*/1));
    CHECK(project.kiln("cache gc").status == 2);
    CHECK(project.kiln("cache gc --max-size 1G --cache nowhere").status == 0);
    CHECK_FALSE(project.has("nowhere"));
}

TEST_CASE("verify finds damage in any file, and repair removes it and nothing else") {
    const Project project;
    writeSweptGraph(project);
    const Json clean = report(project, "cook g.procGraph");
    for (const fs::path& file : project.filesIn(".kiln")) {
        CAPTURE(file);
        std::string bytes = readFile(file);
        if (bytes.empty()) {
            continue;
        }

        bytes[bytes.size() / 2] ^= 1;
        writeFile(file, bytes);

        const Run verified = project.kiln("cache verify");
        CHECK(verified.status == 1);
        CHECK_SAYS(verified.err, file.filename().string());
        CHECK(report(project, "cache verify --repair")["damaged"] <= 3);
        CHECK(report(project, "cache verify")["damaged"] == 0);
        CHECK(digestsIn(report(project, "cook g.procGraph")) == digestsIn(clean));
    }

    fs::remove(project.filesIn(".kiln/objects")[0]);
    CHECK_SAYS(project.kiln("cache verify").err, "which is missing");
}

TEST_CASE("eight overlapping sweeps beside a gc that wants everything gone all succeed") {
    const Project project;
    writeSweptGraph(project);
    const std::vector<std::string> clean =
        digestsIn(report(project, "sweep g.procGraph --vary seed=1..120 --cache clean"));

    // Each worker sweeps 50 seeds three times, and starts 10 seeds after the worker before it.
    const std::string script = R"(
        (while [ ! -e done ]; do "$kiln" cache gc --max-size 0 --json >>gc.log || touch failed; done) &
        for worker in 1 2 3 4 5 6 7 8; do
            (for round in 0 1 2; do
                seeds=$((worker * 10 - 9))..$((worker * 10 + 40))
                "$kiln" sweep g.procGraph --vary seed=$seeds -o out$worker --json >$worker.json || touch failed
            done) &
            workers="$workers $!"
        done
        wait $workers; touch done; wait)";
    const Run run = project.run("kiln=" + program() + script);
    CHECK_MESSAGE(!project.has("failed"), run.err);
    for (std::size_t worker = 0; worker < 8; ++worker) {
        const Json result = Json::parse(project.read(std::to_string(worker + 1) + ".json"));
        const auto expected = std::span(clean).subspan(worker * 10, 50);
        CHECK(std::ranges::equal(digestsIn(result), expected));
    }
    CHECK(report(project, "cache verify")["damaged"] == 0);
    CHECK(digestsIn(report(project, "sweep g.procGraph --vary seed=1..120")) == clean);
}

TEST_CASE("kill -9 at a hundred moments leaves nothing wrong, and a sweep resumes") {
    const Project project;
    writeSweptGraph(project);
    const std::string sweep = "sweep g.procGraph --vary seed=1..60";
    const std::vector<std::string> clean = digestsIn(report(project, sweep + " -o out-clean --cache clean"));

    // The moments are spread, in a shuffled order, over the time that an uninterrupted sweep takes.
    const double sweepSeconds = project.kiln(sweep + " -o out-timed --cache timed").seconds;
    int killed = 0;
    for (int moment = 0; moment < 100; ++moment) {
        // The stride has no factor in common with 100, so each of the first 100 steps occurs once.
        constexpr int stride = 37;
        constexpr int stepsPerSweep = 120;
        const int step = 1 + moment * stride % 100;
        const double timeout = sweepSeconds * step / stepsPerSweep;
        const Run run = project.run(
            fmt::format("timeout -s KILL {:f} {} {}", timeout, program(), commandToKill(moment, sweep + " -o out")));
        if (run.status != 0) {
            ++killed;
        }
    }
    CHECK(killed > 10);
    CHECK(report(project, "cache verify")["damaged"] == 0);
    CHECK(digestsIn(report(project, sweep + " -o out")) == clean);
    CHECK(project.read("out/g/seed=60/rock.glb") == project.read("out-clean/g/seed=60/rock.glb"));

    const Json extended = report(project, "sweep g.procGraph --vary seed=1..61");
    const auto isMiss = [](const Json& asset) { return asset["cached"] == false; };
    CHECK(std::ranges::count_if(extended["assets"], isMiss) == 1);
}

TEST_CASE("a full disk and a read-only cache get clear messages, and hits need no writing") {
    if (!available("unshare --map-root-user --mount mount -t tmpfs none /tmp", "a mount namespace")) {
        return;
    }

    const Project project;
    writeSweptGraph(project);
    project.write("session", "kiln=" + program() + R"(
        mkdir disk && mount -t tmpfs -o size=256k none disk
        "$kiln" cook g.procGraph --cache disk -q; echo "small cook: $?"
        "$kiln" cook g.procGraph --cache disk -q -p rings=900; echo "too large: $?"
        "$kiln" cache verify --cache disk -q; echo "verify: $?"
        mount -o remount,ro,size=256k disk
        "$kiln" cook g.procGraph --cache disk -q; echo "read-only hit: $?"
        "$kiln" cook g.procGraph --cache disk -q -p seed=2; echo "read-only miss: $?"
        "$kiln" cache gc --max-size 0 --cache disk -q; echo "read-only gc: $?"
    )");
    const Run run = project.run("unshare --map-root-user --mount sh session");
    CHECK(run.out == "small cook: 0\ntoo large: 3\nverify: 0\nread-only hit: 0\nread-only miss: 3\nread-only gc: 3\n");
    CHECK_SAYS(run.err, "cannot write in disk/tmp: No space left on device");
    CHECK_SAYS(run.err, "cannot write in disk/tmp: Read-only file system");
}

}  // namespace kiln::test
