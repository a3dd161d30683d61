#include <fmt/core.h>

#include "cache/records.h"
#include "common/format_error.h"
#include "export/format.h"
#include "runtime/bytes.h"
#include "text/suggest.h"
#include "values/cook_error.h"

namespace kiln::exports {
namespace {

using graphs::InputError;

const std::vector<Format>& formats() {
    static const std::vector<Format> all = [] {
        std::vector<Format> list{gltfFormat(), vatFormat(), flipbookFormat()};
        std::ranges::move(frameFormats(), std::back_inserter(list));
        std::ranges::move(heightmapFormats(), std::back_inserter(list));
        return list;
    }();
    return all;
}

const Format& formatOf(const Request& request) {
    const auto found = std::ranges::find(formats(), request.format, &Format::name);
    return found != formats().end()
               ? *found
               : throw InputError(request.location, fmt::format("there is no format `{}`", request.format),
                                  "the formats are " + graphs::listOf(formatNames()));
}

std::string whatSuits(const runtime::Output& output) {
    std::vector<std::string> names;
    for (const Format& format : formats()) {
        names.insert(names.end(), format.suits(output) && (output.animated || !format.isFilmed) ? 1 : 0, format.name);
    }
    return names.empty() ? fmt::format("`kiln cook -o` writes `{}` as a PNG", output.name)
                         : fmt::format("export `{}` as {}", output.name, graphs::listOf(names, "or"));
}

std::vector<const runtime::Output*> chooseOutputs(const runtime::Asset& asset, const Request& request,
                                                  graphs::Diagnostics& diagnostics) {
    if (!request.output.empty() && asset.output(request.output) == nullptr) {
        throw InputError(request.location, fmt::format("`{}` has no output `{}`", asset.name(), request.output),
                         graphs::suggestFrom(request.output, graphs::namesIn(asset.outputs()), "outputs"));
    }
    std::vector<const runtime::Output*> chosen;
    std::vector<const runtime::Output*> unsuited;
    for (const runtime::Output& output : asset.outputs()) {
        if (request.output.empty() || output.name == request.output) {
            (formatOf(request).suits(output) ? chosen : unsuited).push_back(&output);
        }
    }
    if (formatOf(request).isFilmed && std::ranges::none_of(chosen, &runtime::Output::animated)) {
        std::ranges::move(std::exchange(chosen, {}), std::back_inserter(unsuited));
    }
    graphs::Diagnostics problems;
    for (const runtime::Output* output : unsuited) {
        const std::string message =
            fmt::format("`{}` does not suit the {} {} output `{}` of `{}`", request.format,
                        output->animated ? "animated" : "still", nameOf(output->kind), output->name, asset.name());
        if (chosen.empty()) {
            problems.error(request.location, message, whatSuits(*output));
        } else if (output->kind != OutputKind::Image) {
            diagnostics.warning(request.location, message + ", so it is left out", whatSuits(*output));
        }
    }
    problems.throwIfFailed();
    return chosen;
}

Json describe(const Job& job) {
    Json about{{"asset", job.asset->name()}, {"frames", 1}, {"fps", 0}, {"loop", false}, {"bounds", nullptr}};
    Box box;
    for (const runtime::Output* output : job.outputs) {
        about["outputs"].push_back(output->name);
        if (output->animated) {
            about.update({{"frames", output->frames}, {"fps", output->fps}, {"loop", output->loop}});
        }
        const glm::dvec3 offset = glm::dvec3(output->origin[0], output->origin[1], output->origin[2]) -
                                  glm::dvec3(job.output().origin[0], job.output().origin[1], job.output().origin[2]);
        if (output->bounds) {
            box.add(Box{toVector(output->bounds->min) + vec3(offset), toVector(output->bounds->max) + vec3(offset)});
        }
    }
    about["origin"] = job.output().origin;
    if (!box.empty()) {
        about["bounds"] = {{"min", toJson(box.min)}, {"max", toJson(box.max)}};
    }
    return about;
}

/// Stored as "KEXP", u32 version, and for each file its name as a text, a u64 size and its bytes.
constexpr std::string_view archiveHeader("KEXP\1\0\0\0", 8);

Blob makeArchive(const Format& format, Job job, const Store& store) {
    ObjectWriter archive(store);
    archive.write(runtime::bytesOf(archiveHeader));
    Json files;
    job.write = [&](const std::string& name, std::string_view bytes) {
        runtime::ByteWriter front;
        front.text(name);
        front.write<std::uint64_t>(bytes.size());
        archive.write(front.bytes());
        archive.write(runtime::bytesOf(bytes));
        files[name] = sha256(bytes);
    };
    Json about = describe(job);
    about.update(format.write(job));
    about.update({{"kilnExport", 1}, {"format", format.name}, {"files", files}});
    job.write(fmt::format("{}.{}.json", job.stem, format.name),
              about.dump(2, ' ', false, Json::error_handler_t::replace) + "\n");
    return archive.finish();
}

Exported run(const Format& format, const Job& job, const Store& store) {
    Transcript transcript{{{std::string(archiveHeader), format.name + " " + format.version},
                           {"asset", job.asset->name() + " " + job.asset->digest()},
                           {"stem", job.stem}}};
    Exported exported;
    std::ranges::for_each(job.outputs, [&](const runtime::Output* output) {
        transcript.add("output", exported.outputs.emplace_back(output->name));
    });
    for (const graphs::Literals* values : {&job.options, &job.look}) {
        std::ranges::for_each(*values, [&](const auto& value) { transcript.add(value.first, value.second.print()); });
    }
    const auto stored = findStep(store, transcript.key());
    auto archive = stored ? std::optional(stored->file) : std::nullopt;
    if (!archive) {
        const Blob made = makeArchive(format, job, store);
        recordStep(store, transcript.key(), made);
        archive = store.require(made);
    }
    exported.storage = archive->storage;
    for (runtime::ByteReader reader(archive->bytes.subspan(archiveHeader.size())); !reader.isDone();) {
        const std::string name = reader.text();
        runtime::expectIntact(name.starts_with(job.stem + ".") && name.find_first_of("/\\") == std::string::npos,
                              "an export names a file that is not its own");
        exported.files.emplace_back(name, reader.take(reader.read<std::uint64_t>()));
    }
    return exported;
}

}  // namespace

Json toJson(vec3 vector) {
    const graphs::Constant value =
        graphs::Constant::of(graphs::Type::Vec3, std::array<double, 3>{vector.x, vector.y, vector.z});
    return {value.decimal(0), value.decimal(1), value.decimal(2)};
}

runtime::FramePtr Job::frame(const runtime::Output& of, std::size_t index, std::size_t level) const {
    const auto read = asset->frame(of.name, index, level);
    return read ? *read : throw std::runtime_error(read.error().message);
}

std::string Job::nameOfFrame(std::size_t index, const std::string& ending) const {
    return output().animated ? fmt::format("{}.{:0{}}.{}", stem, index, output().frames > 10'000 ? 5 : 4, ending)
                             : stem + "." + ending;
}

std::vector<std::string> formatNames() { return graphs::namesIn(formats()); }

const std::vector<graphs::PortSpec>& optionPorts() {
    static const std::vector<graphs::PortSpec> all = [] {
        std::vector<graphs::PortSpec> ports;
        for (const Format& format : formats()) {
            std::ranges::copy_if(format.options, std::back_inserter(ports), [&](const graphs::PortSpec& option) {
                return std::ranges::count(ports, option.name, &graphs::PortSpec::name) == 0;
            });
        }
        return ports;
    }();
    return all;
}

void check(const Request& request) {
    const std::vector<std::string> known = graphs::namesIn(formatOf(request).options);
    const Job given{.options = request.options};
    for (const auto& [name, value] : request.options) {
        if (std::ranges::count(known, name) == 0) {
            throw InputError(request.location, fmt::format("the format `{}` has no option `{}`", request.format, name),
                             known.empty() ? "it has none" : "it has " + graphs::listOf(known));
        }
        if (name.ends_with("_bits") && !given.flag("quantize") && !given.flag("compress")) {
            throw InputError(request.location, fmt::format("`{}` has no effect on floats", name),
                             "add `quantize` or `compress`");
        }
    }
}

Request readRequest(const graphs::Json& json) {
    const auto textOf = [](const graphs::Json* text) {
        return text != nullptr ? readLiteral(*text, {text->name, graphs::PortType::Text}).text : "";
    };
    const bool isObject = json.is(graphs::Json::Kind::Object);
    Request request{textOf(isObject ? json.find("as") : &json), textOf(json.find("output")), {}, json.location};
    if (isObject) {
        const auto& ports = formatOf(request).options;
        std::vector<std::string> keys = graphs::namesIn(ports);
        keys.insert(keys.end(), {"as", "output"});
        graphs::Diagnostics problems;
        rejectUnknownKeys(json, keys, "key", "an export as " + request.format, problems);
        request.options = readLiterals(json, ports, problems);
        problems.throwIfFailed();
    }
    check(request);
    return request;
}

std::vector<Exported> exportAsset(const runtime::Asset& asset, const Request& request, const graphs::Literals& look,
                                  const Store& store, graphs::Diagnostics& diagnostics) {
    const Format& format = formatOf(request);
    Job job{&asset, {}, "", request.options, format.isFilmed ? look : graphs::Literals()};
    job.options.merge(readLiterals({}, format.options, diagnostics));
    const std::vector<const runtime::Output*> outputs = chooseOutputs(asset, request, diagnostics);
    std::vector<Exported> all;
    for (const runtime::Output* output : std::span(outputs).first(format.joinsOutputs ? 1 : outputs.size())) {
        job.outputs = format.joinsOutputs ? outputs : std::vector{output};
        job.stem = format.joinsOutputs && request.output.empty() ? asset.name() : output->name;
        const auto failure = [&](const char* problem, const std::string& suggestion) {
            return InputError(request.location,
                              fmt::format("cannot export `{}` as {}: {}", job.stem, format.name, problem), suggestion);
        };
        try {
            all.push_back(run(format, job, store));
        } catch (const CookError& error) {
            throw failure(error.what(), error.suggestion);
        } catch (const formats::FormatError& error) {
            throw failure(error.what(), "");
        }
    }
    return all;
}

std::map<std::string, std::string> filesListedIn(std::string_view sidecar) {
    const Json about = Json::parse(sidecar, nullptr, false);
    std::map<std::string, std::string> files;
    if (about.is_object() && about.contains("kilnExport") && about.contains("files")) {
        for (const auto& file : about["files"].items()) {
            files[file.key()] = file.value().is_string() ? file.value().get<std::string>() : "";
        }
    }
    return files;
}

}  // namespace kiln::exports
