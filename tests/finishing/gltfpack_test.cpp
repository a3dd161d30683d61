// Compares reductions with those of gltfpack, at equal triangle counts.
#include "finishing/scenes.h"
#include "support/outside_readers.h"

namespace kiln::test::finishing {
namespace {

/// How far a reduction is from `full/out.glb`.
struct Likeness {
    double distance = 0;  ///< The greatest, in either direction.
    double pictureDifference = 0;
};

std::string importNode(const std::string& name, const std::string& file) {
    return fmt::sprintf(R"("%s": { "op": "mesh.import", "file": "%s" })", name, file);
}

double furthestBetween(const Project& project, const std::string& fromFile, const std::string& toFile) {
    const Cooked cooked = project.cook(graphOf(importNode("from", fromFile) + "," + importNode("to", toFile) + R"x(,
        "dense": { "op": "mesh.subdivide", "in": "@from", "smooth": false },
        "out": { "op": "geo.set", "in": "@dense", "code": "gap = length(nearest(@to, position).position - position)" })x"));
    const runtime::FramePtr frame = cooked.frame();
    return std::ranges::max(frame->shapes[0].mesh.vertices.floats("gap"));
}

Picture pictureOfFile(const Project& project, const std::string& file) {
    project.write("shown.procGraph", graphOf(importNode("out", file)));
    report(
        project,
        "preview shown.procGraph --width 160 --height 160 --ground false --camera [2,2,3] --target [0,0,0] -o p.png");
    return Picture(project.read("p.png"));
}

Likeness likenessOf(const Project& project, const std::string& file) {
    const std::string full = "full/out.glb";
    return {.distance = std::max(furthestBetween(project, file, full), furthestBetween(project, full, file)),
            .pictureDifference = meanDifference(pictureOfFile(project, file), pictureOfFile(project, full))};
}

std::size_t trianglesOfFile(const Project& project, const std::string& file) {
    return project.cook(graphOf(importNode("out", file))).output().levels[0].triangles;
}

}  // namespace

TEST_CASE("a reduction is as near to its original as gltfpack's, and looks as much like it") {
    if (!hasNodePackage("gltfpack")) {
        return;
    }
    const std::string rock = rockNodes(48) + R"("out": { "op": "geo.transform", "in": "@rock" })";
    const std::string knobblyRing = R"x(
        "ring": { "op": "mesh.torus", "segments": 96, "sides": 32 },
        "bumpy": { "op": "geo.set", "in": "@ring", "code": "position += 0.12 * normal * noise(2.5 * position)" },
        "out": { "op": "mesh.normals", "in": "@bumpy", "angle": 180 })x";

    for (const std::string& nodes : {rock, knobblyRing}) {
        const Project project;
        project.write("full.procGraph", graphOf(nodes));
        report(project, "cook full.procGraph -o .");
        const auto fullCount = static_cast<double>(trianglesOfFile(project, "full/out.glb"));

        for (const double share : {0.4, 0.1}) {
            CAPTURE(nodes);
            CAPTURE(share);
            const std::string gltfpack =
                "node \"$NODE_PATH/gltfpack/cli.js\" -noq -kv -se 1 -i full/out.glb -o peer.glb";
            REQUIRE(project.run(fmt::sprintf("%s -si %g", gltfpack, share)).status == 0);
            const std::size_t peerCount = trianglesOfFile(project, "peer.glb");

            const std::string simplify =
                fmt::sprintf(R"(, "out": { "op": "mesh.simplify", "in": "@full", "ratio": %.9g })",
                             static_cast<double>(peerCount) / fullCount);
            project.write("own.procGraph", graphOf(importNode("full", "full/out.glb") + simplify));
            report(project, "cook own.procGraph -o .");
            CHECK(trianglesOfFile(project, "own/out.glb") <= peerCount);

            const Likeness own = likenessOf(project, "own/out.glb");
            const Likeness peer = likenessOf(project, "peer.glb");
            CHECK(own.distance <= peer.distance);
            CHECK(own.pictureDifference <= peer.pictureDifference);
        }
    }
}

}  // namespace kiln::test::finishing
