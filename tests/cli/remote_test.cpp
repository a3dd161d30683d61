#include <fmt/core.h>

#include "support/server.h"
#include "support/sweeps.h"

namespace kiln::test {
namespace {

constexpr auto secret = "s3cr3t-s3cr3t";

/// A machine with a cache of its own.
Json sweepOn(const Project& project, const std::string& machine, const std::string& remote,
             const std::string& environment = "") {
    const Run run =
        shell(fmt::format("no_proxy=127.0.0.1 {} {} sweep g.procGraph --vary seed=1..20 --json --cache {} {}",
                          environment, program(), machine, remote),
              project.path());
    REQUIRE_MESSAGE(run.status == 0, run.err);
    CHECK_FALSE(contains(run.out + run.err, "s3cr3t"));
    return Json::parse(run.out);
}

void checkSharing(const Project& project, const std::string& remote, const std::string& environment) {
    writeSweptGraph(project);
    const Json reader = sweepOn(project, "first", remote + " --remote-read-only", environment);
    CHECK_FALSE(isAllCached(sweepOn(project, "second", remote + " --remote-read-only", environment)));
    const Json writer = sweepOn(project, "first", remote, environment);
    const Json fetched = sweepOn(project, "third", remote, environment);
    CHECK(isAllCached(fetched));
    CHECK(digestsIn(fetched) == digestsIn(reader));
    for (const Json& result : {reader, writer, fetched}) {
        CHECK(result["diagnostics"] == Json::array());
    }
    CHECK(project.kiln("cache verify --cache third").status == 0);
}

void checkOneWarning(const Project& project, const std::string& remote, const std::string& environment,
                     const std::string& cause) {
    std::filesystem::remove_all(project.path("fresh"));
    const Json result = sweepOn(project, "fresh", remote, environment);
    CHECK(digestsIn(result) == digestsIn(sweepOn(project, "local", "")));
    REQUIRE(result["diagnostics"].size() == 1);
    CHECK(result["diagnostics"][0]["severity"] == "warning");
    CHECK_SAYS(result["diagnostics"][0]["message"].get<std::string>(), cause);
}

}  // namespace

TEST_CASE("a shared folder gives a second machine a whole sweep, and is mended where it is damaged") {
    const Project project;
    checkSharing(project, "", "KILN_REMOTE=team");
    std::vector<std::filesystem::path> records = project.filesIn("team/ac");
    const std::vector<std::filesystem::path> objects = project.filesIn("team/cas");
    writeFile(objects[0], std::string(readFile(objects[0]).size(), 'x'));
    writeFile(objects[1], readFile(objects[1]) + "more");
    std::filesystem::remove(objects[2]);
    writeFile(records[0], readFile(records[1]));
    checkOneWarning(project, "--remote team", "", "sent a damaged");
    CHECK(project.kiln("cache verify --cache fresh").status == 0);
    sweepOn(project, "mender", "--remote team");
    const Json mended = sweepOn(project, "last", "--remote file://" + project.path("team").string());
    CHECK(isAllCached(mended));
    CHECK(mended["diagnostics"] == Json::array());
    checkOneWarning(project, "--remote g.procGraph", "", "cannot be written");
    CHECK(project.kiln("cook g.procGraph --remote ftp://team").status == 2);
}

TEST_CASE("a remote that is down or stalls gives one warning and a local cook") {
    const Project project;
    writeSweptGraph(project);
    std::optional<SilentPort> port(std::in_place);
    const std::string remote = fmt::format("--remote http://me:{}@127.0.0.1:{}", secret, port->number);
    checkOneWarning(project, remote, "KILN_REMOTE_TIMEOUT=1", "it stalled for 1 s");
    port.reset();
    checkOneWarning(project, remote, "", "cannot be read");
}

TEST_CASE("nginx with WebDAV is a team cache, over HTTP and HTTPS") {
    if (!available("command -v nginx && command -v openssl", "nginx")) {
        return;
    }
    const Project project;
    const auto [plain, secure] = std::pair(SilentPort().number, SilentPort().number);
    project.write("users", fmt::format("me:{{PLAIN}}{}\n", secret));
    REQUIRE(shell("openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out ca.pem "
                  "-subj /CN=test -addext subjectAltName=IP:127.0.0.1",
                  project.path())
                .status == 0);
    project.write("nginx.conf", fmt::format(R"(daemon off; master_process off; pid nginx.pid; events {{}}
        http {{ access_log off; client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
          server {{ listen 127.0.0.1:{}; listen 127.0.0.1:{} ssl; ssl_certificate ca.pem; ssl_certificate_key key.pem;
            root www; dav_methods PUT; create_full_put_path on; client_max_body_size 0;
            location /team/ {{ auth_basic team; auth_basic_user_file users; }}
            location /token/ {{ if ($http_authorization != "Bearer {}") {{ return 403; }} }}
            location /frozen/ {{ dav_methods off; }}
            location /busy/ {{ return 503; }}
            location /portal/ {{ return 200 "Please log in"; }} }} }})",
                                            plain, secure, secret));
    const Server nginx(R"(nginx -p "$PWD" -c nginx.conf -e stderr)", project.path(), secure);
    const std::string http = fmt::format("--remote http://127.0.0.1:{}", plain);
    checkSharing(project, http + "/team/", fmt::format("KILN_REMOTE_USER=me KILN_REMOTE_PASSWORD={}", secret));
    CHECK(project.filesIn("www/team/ac").size() == 21);
    CHECK(project.filesIn("www/team/cas").size() == 41);

    const std::string https = fmt::format("--remote https://127.0.0.1:{}/token", secure);
    const std::string token = fmt::format("KILN_REMOTE_TOKEN={} ", secret);
    sweepOn(project, "first", https, token + "KILN_REMOTE_CA=ca.pem");
    CHECK(isAllCached(sweepOn(project, "fourth", https, token + "KILN_REMOTE_CA=ca.pem")));
    checkOneWarning(project, https, token, "certificate");
    checkOneWarning(project, http + "/team", "KILN_REMOTE_USER=me KILN_REMOTE_PASSWORD=s3cr3t-wrong", "status 401");
    checkOneWarning(project, http + "/frozen", "", "cannot be written");
    checkOneWarning(project, http + "/busy", "", "status 503");
    checkOneWarning(project, http + "/portal", "", "sent a damaged record");
}

TEST_CASE("an S3 bucket is a team cache") {
    if (!available("command -v minio", "MinIO")) {
        return;
    }
    const Project project;
    const int port = SilentPort().number;
    std::filesystem::create_directories(project.path("data/bakes"));
    const Server minio(fmt::format("env HOME=. MINIO_ROOT_USER=baker MINIO_ROOT_PASSWORD={} MINIO_UPDATE=off "
                                   "MINIO_BROWSER=off minio server --address 127.0.0.1:{} data",
                                   secret, port),
                       project.path(), port);
    const std::string keys = fmt::format(
        "AWS_ENDPOINT_URL_S3=http://127.0.0.1:{} AWS_REGION=us-east-1 AWS_SESSION_TOKEN= AWS_ACCESS_KEY_ID=baker "
        "AWS_SECRET_ACCESS_KEY={}",
        port, secret);
    // It listens a moment before it serves.
    writeSweptGraph(project);
    for (int tries = 0;
         tries < 60 && !sweepOn(project, "early", "--remote s3://bakes/early", keys)["diagnostics"].empty(); ++tries) {
    }
    checkSharing(project, "--remote s3://bakes/kiln", keys);
    checkOneWarning(project, "--remote s3://bakes/kiln", keys + "-wrong", "status 403");
}

}  // namespace kiln::test
