#include <set>

#include "support/sweeps.h"

namespace kiln::test {

TEST_CASE("shards cover every variant once, evenly, and whatever the order of the values") {
    const Project project;
    writeSweptGraph(project);
    const auto sorted = [&](const std::string& arguments) {
        const std::vector<std::string> digests = digestsIn(report(project, "sweep g.procGraph " + arguments));
        return std::multiset(digests.begin(), digests.end());
    };
    std::multiset<std::string> all;
    for (const std::string shard : {"1/3", "2/3", "3/3"}) {
        auto own = sorted("--vary seed=1..7 --vary lift=0,1 --shard " + shard);
        CHECK(own == sorted("--vary lift=1,0 --vary seed=7..1:-1 --shard " + shard));
        CHECK(own.size() == (shard == "3/3" ? 4 : 5));
        all.merge(own);
    }
    CHECK(all == sorted("--vary seed=1..7 --vary lift=0,1"));
    CHECK(sorted("--vary seed=1 --shard 2/2").empty());
    for (const std::string wrong : {"0/3", "4/3", "1", "1/", "/2", "1/2x", "1/2 --slurm"}) {
        CHECK(project.kiln("sweep g.procGraph --shard " + wrong).status == 2);
    }
}

TEST_CASE("a sweep over two Slurm nodes gives the digests of a local one, reports failed tasks, and can be cancelled") {
    if (!available(
            "command -v slurmd && command -v slurmctld && command -v munged && command -v ip && unshare --net true",
            "Slurm and root")) {
        return;
    }
    const Project project;
    writeSweptGraph(project);
    project.write("slow.procGraph", graphOf(R"("out": { "op": "particles.simulate", "burst": 9999, "substeps": 1000 })",
                                            "", R"("timeline": { "fps": 1, "frames": 100000 })"));
    project.write("session", "kiln=" + program() + R"(
        "$kiln" sweep g.procGraph --vary seed=1..12 -p "label=it's \$HOME" --slurm --slurm-tasks 2 --slurm-arg=--exclusive -o out --json >good.json
        squeue --noheader --array --states=all --format=%N | sort >nodes
        "$kiln" sweep g.procGraph --vary rings=1,5 --slurm --json >failed.json 2>/dev/null
        echo $? >statuses
        "$kiln" cook slow.procGraph --slurm 2>cancelled.txt &
        until squeue --noheader --states=running | grep -q kiln || ! kill -0 $!; do sleep 0.1; done
        kill -INT $!
        wait $!
        echo $? >>statuses
        while squeue --noheader | grep -q kiln; do sleep 0.1; done
        squeue --noheader --states=cancelled --format=%T >>statuses)");
    const Run run =
        shell(test::quoted(sourcePath("tests/support/two_node_slurm")) + " timeout 200 sh session", project.path());
    REQUIRE_MESSAGE(run.status == 0, run.err);
    const Json good = Json::parse(readFile(project.path("good.json")));
    CHECK(digestsIn(good) == digestsIn(report(project, "sweep g.procGraph --vary seed=1..12 --cache local")));
    CHECK(isAllCached(good));
    CHECK(readFile(project.path("nodes")) == "n1\nn2\n");
    CHECK(std::filesystem::exists(project.path("out/g/seed=12/rock.glb")));
    CHECK_FALSE(std::filesystem::exists(project.path("kiln-1_1.log")));

    const Json failed = Json::parse(readFile(project.path("failed.json")));
    CHECK(failed["assets"].size() == 1);
    CHECK_SAYS(failed["diagnostics"][0]["message"].get<std::string>(), "ended as FAILED");
    CHECK_SAYS(failed["diagnostics"][0]["suggestion"].get<std::string>(), "g.procGraph:4:");
    CHECK_SAYS(readFile(project.path("cancelled.txt")), "is cancelled");
    CHECK(readFile(project.path("statuses")) == "1\n1\nCANCELLED\n");
}

}  // namespace kiln::test
