// Tests sweeps that are split among machines, by shards or by Slurm.
#include <set>

#include "support/sweeps.h"

namespace kiln::test {
namespace {

std::multiset<std::string> unorderedDigestsOfSweep(const Project& project, const std::string& arguments) {
    const std::vector<std::string> digests = digestsIn(report(project, "sweep g.procGraph " + arguments));
    return {digests.begin(), digests.end()};
}

/// Runs a sweep that succeeds, a sweep that fails, and a cook that is interrupted.
constexpr const char* slurmSession = R"(
    "$kiln" sweep g.procGraph --vary seed=1..12 -p "label=it's \$HOME" \
        --slurm --slurm-tasks 2 --slurm-arg=--exclusive -o out --json >good.json
    squeue --noheader --array --states=all --format=%N | sort >nodes

    "$kiln" sweep g.procGraph --vary rings=1,5 --slurm --json >failed.json 2>/dev/null
    echo $? >statuses

    "$kiln" cook slow.procGraph --slurm 2>cancelled.txt &
    until squeue --noheader --states=running | grep -q kiln || ! kill -0 $!; do sleep 0.1; done
    kill -INT $!
    wait $!
    echo $? >>statuses
    while squeue --noheader | grep -q kiln; do sleep 0.1; done
    squeue --noheader --states=cancelled --format=%T >>statuses)";

}  // namespace

TEST_CASE("shards cover every variant once, evenly, and whatever the order of the values") {
    const Project project;
    writeSweptGraph(project);

    std::multiset<std::string> allShards;
    for (const std::string shard : {"1/3", "2/3", "3/3"}) {
        const auto forward = unorderedDigestsOfSweep(project, "--vary seed=1..7 --vary lift=0,1 --shard " + shard);
        const auto reversed = unorderedDigestsOfSweep(project, "--vary lift=1,0 --vary seed=7..1:-1 --shard " + shard);
        const std::size_t expectedSize = shard == "3/3" ? 4 : 5;
        CHECK(forward == reversed);
        CHECK(forward.size() == expectedSize);

        allShards.insert(forward.begin(), forward.end());
    }
    CHECK(allShards == unorderedDigestsOfSweep(project, "--vary seed=1..7 --vary lift=0,1"));
    CHECK(unorderedDigestsOfSweep(project, "--vary seed=1 --shard 2/2").empty());
    for (const std::string wrong : {"0/3", "4/3", "1", "1/", "/2", "1/2x", "1/2 --slurm"}) {
        CHECK(project.kiln("sweep g.procGraph --shard " + wrong).status == 2);
    }
}

TEST_CASE("a sweep over two Slurm nodes gives the digests of a local one, reports failed tasks, and can be cancelled") {
    const std::string probe =
        "command -v slurmd && command -v slurmctld && command -v munged && command -v ip && unshare --net true";
    if (!available(probe, "Slurm and root")) {
        return;
    }

    const Project project;
    writeSweptGraph(project);
    const std::string slowNode = R"("out": { "op": "particles.simulate", "burst": 9999, "substeps": 1000 })";
    project.write("slow.procGraph", graphOf(slowNode, /*outputKeys=*/"", timelineOf(1, 100000)));
    project.write("session", "kiln=" + program() + slurmSession);
    const Run run = project.run(quotedSource("tests/support/two_node_slurm") + " timeout 200 sh session");
    REQUIRE_MESSAGE(run.status == 0, run.err);

    const Json good = Json::parse(project.read("good.json"));
    CHECK(digestsIn(good) == digestsIn(report(project, "sweep g.procGraph --vary seed=1..12 --cache local")));
    CHECK(isAllCached(good));
    CHECK(project.read("nodes") == "n1\nn2\n");
    CHECK(project.has("out/g/seed=12/rock.glb"));
    CHECK_FALSE(project.has("kiln-1_1.log"));

    const Json failed = Json::parse(project.read("failed.json"));
    CHECK(failed["assets"].size() == 1);
    CHECK_SAYS(failed["diagnostics"][0]["message"].get<std::string>(), "ended as FAILED");
    CHECK_SAYS(failed["diagnostics"][0]["suggestion"].get<std::string>(), "g.procGraph:4:");
    CHECK_SAYS(project.read("cancelled.txt"), "is cancelled");
    CHECK(project.read("statuses") == "1\n1\nCANCELLED\n");
}

}  // namespace kiln::test
