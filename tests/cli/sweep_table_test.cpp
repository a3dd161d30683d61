#include "image/image_file.h"
#include "runtime/bytes.h"
#include "support/sweeps.h"

namespace kiln::test {

TEST_CASE("a table is read as spreadsheets save it") {
    const Project project;
    writeSweptGraph(project);
    for (const std::string table : {"seed,lift,label\n3,0.5,\"a, \"\"b\"\"\"\n4,,x\n",
                                    "\xEF\xBB\xBFRocks for the cave;;\r\n;;\r\nSEED;Lift;Label;# Notes;\r\n3;0,5;\"a, "
                                    "\"\"b\"\"\";big;\r\n\r\n4;;x",
                                    "sep=,\nLabel , seed,lift\n\"a, \"\"b\"\"\", 3 ,\"0,5\"\nx,4\n,,\n",
                                    "seed\tlift\tlabel\n3\t0,5\ta, \"b\"\n4\t\tx\n"}) {
        CAPTURE(table);
        project.write("t.csv", table);
        const Json assets = report(project, "sweep g.procGraph --table t.csv --vary rings=4,5")["assets"];
        REQUIRE(assets.size() == 4);
        CHECK(assets[1]["params"] == Json{{"seed", 3}, {"lift", 0.5}, {"label", "a, \"b\""}, {"rings", 5}});
        CHECK(assets[2]["params"] == Json{{"seed", 4}, {"lift", 0}, {"label", "x"}, {"rings", 4}});
    }
    const auto errorsOf = [&](const std::string& table) {
        project.write("t.csv", table);
        const Run run = project.kiln("sweep g.procGraph --table t.csv");
        return run.status == 1 ? run.err : "";
    };
    CHECK_SAYS(errorsOf("seed,lfit\n1,1"), "t.csv:1:6: error: `g` has no input `lfit`");
    CHECK_SAYS(errorsOf("seed;lift\n1;1\n2;7"), "t.csv:3:3: error:");
    CHECK_SAYS(errorsOf("seed;lift\n1.000;1"), "could be thousands");
    CHECK_SAYS(errorsOf("lift\n1,000"), "could be thousands");
    CHECK_SAYS(errorsOf("seed,lift\n1,0,5"), "has no column");
    CHECK_SAYS(errorsOf("seed,label\n1,\"open\n2,b"), "never closed");
    CHECK_SAYS(errorsOf("seed,Seed\n1,2"), "two columns");
    CHECK_SAYS(errorsOf("seed\n"), "no rows");
    CHECK_SAYS(errorsOf("1,2\n3,4"), "no header");
}

TEST_CASE("random variants are seeded, distinct and in range, and a larger count keeps the earlier ones") {
    const Project project;
    writeSweptGraph(project);
    const auto drawn = [&](const std::string& arguments) {
        return report(project, "sweep g.procGraph --dry-run --random " + arguments)["assets"];
    };
    const Json many = drawn("200 --vary lift=0.5..1.5 --vary rings=3,9");
    REQUIRE(many.size() == 200);
    double sum = 0;
    for (const Json& asset : many) {
        CHECK(std::abs(asset["params"]["lift"].get<double>() - 1) <= 0.5);
        sum += asset["params"]["lift"].get<double>() + asset["params"]["rings"].get<double>();
    }
    CHECK(sum / 200 == doctest::Approx(7).epsilon(0.08));
    CHECK(drawn("3 --vary lift=0.5..1.5 --vary rings=3,9")[2] == many[2]);
    CHECK(drawn("3 --vary lift=0.5..1.5 --vary rings=3,9 --random-seed 1")[2] != many[2]);
    CHECK(drawn("50 --vary seed=1..4").size() == 4);
    CHECK(drawn("50 --vary seed=4..1").size() == 4);
    CHECK(project.kiln("sweep g.procGraph --vary seed=1e999..2").status == 1);
    CHECK(drawn("5")[0]["params"]["seed"] != 1);
    CHECK_FALSE(std::filesystem::exists(project.path(".kiln")));
}

TEST_CASE("a dry run says what is cached, and variants that do not fit side by side are cooked in turn") {
    const Project project;
    writeSweptGraph(project);
    report(project, "cook g.procGraph -p seed=2");
    CHECK_SAYS(project.kiln("sweep g.procGraph --vary seed=1..3 --dry-run -o out").out,
               "3 variants, of which 2 would be cooked");
    CHECK_FALSE(std::filesystem::exists(project.path("out")));
    project.write("big.procGraph", graphOf(R"("out": { "op": "points.random", "count": 500000, "seed": "$seed" })", "",
                                           R"("inputs": { "seed": { "type": "int", "default": 0 } })"));
    CHECK(report(project, "sweep big.procGraph --vary seed=1..6 -j 4 --max-memory 20M")["assets"].size() == 6);
}

TEST_CASE("a sweep's reports list failed variants too, and keep text as text") {
    const Project project;
    writeSweptGraph(project);
    project.write("t.csv",
                  "label,rings\n=1+1,4\n<script>x</script>,1\n\"../a,b=c.\",4\n" + std::string(300, 'x') + ",4\n");
    CHECK(project.kiln("sweep g.procGraph --table t.csv -o out --html r.html --sheet s.png").status == 1);
    const std::string csv = readFile(project.path("out/sweep.csv"));
    CHECK(csv.starts_with(
        "asset,label,lift,rings,seed,status,digest,triangles,bytes,lod_error,seconds,error\ng,'=1+1,0,4,1,cooked,"));
    CHECK_SAYS(csv, "\ng,<script>x</script>,,1,,failed,,,,,");
    CHECK_SAYS(csv, "\ng,\"../a,b=c.\",0,4,1,cached," +
                        report(project, "cook g.procGraph -p rings=4")["assets"][0]["digest"].get<std::string>());
    const std::string html = readFile(project.path("r.html"));
    CHECK_SAYS(html, "&#60;script&#62;x");
    CHECK_FALSE(contains(html, "<script>x"));
    CHECK(shell("grep -o 'base64,[^\"]*' r.html | cut -d, -f2 | tail -n 1 | base64 -d >thumbnail.png", project.path())
              .status == 0);
    CHECK(formats::pixelCountOf(runtime::bytesOf(readFile(project.path("thumbnail.png")))) == 192 * 108);
    CHECK(formats::pixelCountOf(runtime::bytesOf(readFile(project.path("s.png")))) == 1280 * 720);
    CHECK(std::filesystem::exists(project.path("out/g/label=..%2Fa%2Cb%3Dc%2E,rings=4/rock.glb")));
    CHECK(project.filesIn("out/g").size() == 12);
}

}  // namespace kiln::test
