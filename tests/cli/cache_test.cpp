#include "support/sweeps.h"

namespace kiln::test {
namespace {

namespace fs = std::filesystem;

/// As if an hour had passed since each file's last use.
void age(const Project& project) {
    for (const fs::path& file : project.filesIn(".kiln")) {
        fs::last_write_time(file, fs::last_write_time(file) - std::chrono::hours(1));
    }
}

}  // namespace

TEST_CASE("gc removes what was used longest ago, leaves other files alone, and an open asset survives it") {
    const Project project;
    writeSweptGraph(project);
    for (const char* seed : {"1", "2", "3", "1"}) {
        report(project, std::string("cook g.procGraph -p seed=") + seed);
        age(project);
    }
    project.write(".kiln/objects/notes.txt", "mine");
    project.write(".kiln/tmp/.kiln-1-1.part", "half written");
    age(project);
    const Json stats = report(project, "cache stats");
    CHECK(stats["variants_by_asset"]["g"] == 3);
    const runtime::Library library = *runtime::Library::open(project.path(".kiln"));
    const runtime::Asset open = *library.find("g", {{"seed", 2}});

    const std::size_t limit = stats["bytes"].get<std::size_t>() * 4 / 5;
    const Json collected = report(project, "cache gc --max-size " + std::to_string(limit));
    CHECK(collected["bytes"] == report(project, "cache stats")["bytes"]);
    CHECK(report(project, "cache stats")["bytes"] <= limit);
    CHECK_FALSE(library.find("g", {{"seed", 2}}));
    CHECK(isAllCached(report(project, "sweep g.procGraph --vary seed=1,3")));
    CHECK(report(project, "cache verify")["damaged"] == 0);

    age(project);
    CHECK(report(project, "cache gc --max-size 0")["bytes"] == 0);
    CHECK(project.filesIn(".kiln").size() == 2);
    CHECK(readFile(project.path(".kiln/objects/notes.txt")) == "mine");
    CHECK(open.frame("rock", 0, 1));
    CHECK(project.kiln("cache gc").status == 2);
    CHECK(project.kiln("cache gc --max-size 1G --cache nowhere").status == 0);
    CHECK_FALSE(fs::exists(project.path("nowhere")));
}

TEST_CASE("verify finds damage in any file, and repair removes it and nothing else") {
    const Project project;
    writeSweptGraph(project);
    const Json clean = report(project, "cook g.procGraph");
    for (const fs::path& file : project.filesIn(".kiln")) {
        CAPTURE(file);
        if (std::string bytes = readFile(file); !bytes.empty()) {
            bytes[bytes.size() / 2] ^= 1;
            writeFile(file, bytes);
            const Run found = project.kiln("cache verify");
            CHECK(found.status == 1);
            CHECK_SAYS(found.err, file.filename().string());
            CHECK(report(project, "cache verify --repair")["damaged"] <= 3);
            CHECK(report(project, "cache verify")["damaged"] == 0);
            CHECK(digestsIn(report(project, "cook g.procGraph")) == digestsIn(clean));
        }
    }
    fs::remove(project.filesIn(".kiln/objects")[0]);
    CHECK_SAYS(project.kiln("cache verify").err, "which is missing");
}

TEST_CASE("eight overlapping sweeps beside a gc that wants everything gone all succeed") {
    const Project project;
    writeSweptGraph(project);
    const std::vector<std::string> clean =
        digestsIn(report(project, "sweep g.procGraph --vary seed=1..120 --cache clean"));
    const Run run = shell("kiln=" + program() + R"(
        (while [ ! -e done ]; do "$kiln" cache gc --max-size 0 --json >>gc.log || touch failed; done) &
        for worker in 1 2 3 4 5 6 7 8; do
            (for round in 0 1 2; do
                "$kiln" sweep g.procGraph --vary seed=$((worker * 10 - 9))..$((worker * 10 + 40)) -o out$worker --json >$worker.json || touch failed
            done) &
            workers="$workers $!"
        done
        wait $workers; touch done; wait)",
                          project.path());
    CHECK_MESSAGE(!fs::exists(project.path("failed")), run.err);
    for (std::size_t worker = 0; worker < 8; ++worker) {
        CHECK(std::ranges::equal(digestsIn(Json::parse(readFile(project.path(std::to_string(worker + 1) + ".json")))),
                                 std::span(clean).subspan(worker * 10, 50)));
    }
    CHECK(report(project, "cache verify")["damaged"] == 0);
    CHECK(digestsIn(report(project, "sweep g.procGraph --vary seed=1..120")) == clean);
}

TEST_CASE("kill -9 at a hundred moments leaves nothing wrong, and a sweep resumes") {
    const Project project;
    writeSweptGraph(project);
    const std::string sweep = "sweep g.procGraph --vary seed=1..60 -o out";
    const std::vector<std::string> clean = digestsIn(report(project, sweep + "-clean --cache clean"));
    // The moments spread over the time that an uninterrupted sweep takes.
    const double seconds = project.kiln(sweep + "-timed --cache timed").seconds;
    int killed = 0;
    for (int moment = 0; moment < 100; ++moment) {
        const std::string command =
            moment % 5 == 4 ? "cache gc --max-size 100K" : sweep + (moment % 2 == 0 ? " --force" : "");
        killed += shell("timeout -s KILL " + std::to_string(seconds * (1 + moment * 37 % 100) / 120) + " " + program() +
                            " " + command,
                        project.path())
                              .status != 0
                      ? 1
                      : 0;
    }
    CHECK(killed > 10);
    CHECK(report(project, "cache verify")["damaged"] == 0);
    CHECK(digestsIn(report(project, sweep)) == clean);
    CHECK(readFile(project.path("out/g/seed=60/rock.glb")) == readFile(project.path("out-clean/g/seed=60/rock.glb")));
    const Json more = report(project, "sweep g.procGraph --vary seed=1..61");
    CHECK(std::ranges::count_if(more["assets"], [](const Json& asset) { return asset["cached"] == false; }) == 1);
}

TEST_CASE("a full disk and a read-only cache get clear messages, and hits need no writing") {
    if (!available("unshare --map-root-user --mount mount -t tmpfs none /tmp", "a mount namespace")) {
        return;
    }
    const Project project;
    writeSweptGraph(project);
    project.write("session", "kiln=" + program() + R"(
        mkdir disk && mount -t tmpfs -o size=256k none disk
        "$kiln" cook g.procGraph --cache disk -q; echo $?
        "$kiln" cook g.procGraph --cache disk -q -p rings=900; echo $?
        "$kiln" cache verify --cache disk -q; echo $?
        mount -o remount,ro,size=256k disk
        "$kiln" cook g.procGraph --cache disk -q; echo $?
        "$kiln" cook g.procGraph --cache disk -q -p seed=2; echo $?
        "$kiln" cache gc --max-size 0 --cache disk -q; echo $?)");
    const Run run = shell("unshare --map-root-user --mount sh session", project.path());
    CHECK(run.out == "0\n3\n0\n0\n3\n3\n");
    CHECK_SAYS(run.err, "cannot write in disk/tmp: No space left on device");
    CHECK_SAYS(run.err, "cannot write in disk/tmp: Read-only file system");
}

}  // namespace kiln::test
