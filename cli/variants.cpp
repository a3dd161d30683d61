#include "variants.h"

#include <fmt/core.h>

#include <charconv>

#include "eval/inputs.h"
#include "math/random.h"
#include "procgraph/param_table.h"
#include "procgraph/params.h"

namespace kiln::cli {
namespace {

using graphs::Constant;
using graphs::InputError;
using graphs::ParamSets;
using graphs::PortSpec;

/// The values that one input can take: those of a list, or else any in a range.
struct Axis {
    const PortSpec* input;
    std::vector<Constant> values;
    double low = 0;
    double high = 0;

    /// Its stream of random numbers is its name's, so that varying another input as well changes nothing here.
    Constant draw(const Random& random) const {
        std::uint32_t stream = 0;
        std::ranges::for_each(input->name, [&](unsigned char letter) { stream = mixHash(stream, letter); });
        const auto unit = [&](std::uint32_t component) { return random.bits(stream + component) * 0x1p-32; };
        if (!values.empty()) {
            return values[static_cast<std::size_t>(unit(0) * static_cast<double>(values.size()))];
        }
        std::vector<double> numbers(widthOf(input->number));
        for (std::uint32_t at = 0; at < numbers.size(); ++at) {
            numbers[at] = input->number == Type::Int
                              ? std::ceil(low) + std::floor(unit(at) * (std::floor(high) - std::ceil(low) + 1))
                              : low + unit(at) * (high - low);
        }
        return settle(*input, Constant::of(input->number, numbers), {});
    }
};

Axis axisOf(const std::string& text, const PortSpec& input, bool isRandom) {
    const std::size_t dots = text.find("..");
    if (isRandom && !input.takesText() && dots != std::string::npos && text.find_first_of(",:") == std::string::npos) {
        const auto [low, high] = std::minmax({parseLiteral(text.substr(0, dots), input).numbers[0],
                                              parseLiteral(text.substr(dots + 2), input).numbers[0]});
        return {&input, {}, low, high};
    }
    return {&input, graphs::parseVariation(text, input)};
}

/// Every input that has a range or choices, and no value yet.
std::vector<Axis> openAxes(const Request& request) {
    std::vector<Axis> axes;
    for (const PortSpec& input : request.graph->inputs) {
        Axis axis{&input, {}, input.min.value_or(0), input.max.value_or(0)};
        std::ranges::transform(input.choices, std::back_inserter(axis.values), Constant::ofText);
        if (input.number == Type::Bool) {
            axis.values = graphs::parseVariation("false,true", input);
        }
        if (!request.params.contains(input.name) && std::ranges::count(request.varied, input.name) == 0 &&
            (!axis.values.empty() || (input.min && input.max))) {
            axes.push_back(std::move(axis));
        }
    }
    if (axes.empty()) {
        throw InputError({},
                         fmt::format("`{}` has no input left with a `min` and a `max` for --random to pick from",
                                     request.graph->asset.name),
                         "give a range, as in --vary seed=1..1000");
    }
    return axes;
}

/// Distinct ones, so fewer if there are not that many.
ParamSets drawn(const std::vector<Axis>& axes, std::size_t count, std::int32_t seed) {
    graphs::expectVariants(static_cast<double>(count), {});
    ParamSets sets;
    std::set<std::string> seen;
    for (std::size_t draw = 0, repeats = 0; sets.size() < count && repeats < 1000 + 20 * sets.size(); ++draw) {
        graphs::Literals params;
        std::ranges::for_each(axes,
                              [&](const Axis& axis) { params[axis.input->name] = axis.draw(Random(seed, draw)); });
        repeats = seen.insert(describe(params)).second ? 0 : repeats + 1;
        sets.insert(sets.end(), repeats == 0 ? 1 : 0, params);
    }
    return sets;
}

/// Adds to the request's `varied`.
ParamSets variantsOf(Request& request, const std::vector<Request>& all, const Selection& selection, Sources& sources) {
    std::vector<ParamSets> sets;
    if (!selection.table.empty()) {
        graphs::ParamTable table = readParamTable(sources.workspace.text(selection.table, {}), *request.graph);
        request.varied = table.inputs;
        sets.push_back(std::move(table.rows));
    }
    std::vector<Axis> axes;
    for (const std::string& variation : selection.varied) {
        const std::string name = variation.substr(0, variation.find('='));
        const auto hasIt = [&](const Request& other) { return other.graph->input(name) != nullptr; };
        if (std::ranges::count(request.varied, name) > 0) {
            throw UsageError(fmt::format("`{}` is a column of the table, so it cannot be varied again", name));
        }
        if (hasIt(request) || std::ranges::none_of(all, hasIt)) {
            axes.push_back(axisOf(variation.substr(name.size() + 1), graphs::expectInput(*request.graph, name, {}),
                                  selection.random.has_value()));
        }
    }
    if (selection.random) {
        axes = selection.varied.empty() ? openAxes(request) : axes;
        sets.push_back(drawn(axes, static_cast<std::size_t>(*selection.random), selection.randomSeed.value_or(0)));
    } else {
        double count = 1;
        std::ranges::for_each(axes, [&](const Axis& axis) { count *= static_cast<double>(axis.values.size()); });
        graphs::expectVariants(count, {});
        std::ranges::transform(axes, std::back_inserter(sets),
                               [](const Axis& axis) { return setsOf(axis.input->name, axis.values); });
    }
    std::ranges::transform(axes, std::back_inserter(request.varied), [](const Axis& axis) { return axis.input->name; });
    return graphs::combine(sets, {});
}

std::string identityOf(const Request& request) {
    std::string identity = request.graph->asset.name;
    for (const PortSpec& input : request.graph->inputs) {
        const auto given = request.params.find(input.name);
        const auto value = given != request.params.end() ? given->second : input.defaultValue;
        identity += '\0' + (value ? settle(input, *value, {}).print() : "");
    }
    return identity;
}

}  // namespace

Shard parseShard(const std::string& text) {
    Shard shard{1, 1};
    const char* const end = text.data() + text.size();
    const char* const slash = std::from_chars(text.data(), end, shard.index).ptr;
    const bool isRead = text.empty() || (slash > text.data() && slash + 1 < end && *slash == '/' &&
                                         std::from_chars(slash + 1, end, shard.count).ptr == end && text.size() < 20);
    if (!isRead || shard.index < 1 || shard.index > shard.count) {
        throw UsageError(fmt::format("--shard takes I/N, where I runs from 1 to N, not `{}`", text));
    }
    return {shard.index - 1, shard.count};
}

std::vector<Request> withVariants(const std::vector<Request>& requests, const Selection& selection, Sources& sources) {
    std::vector<Request> variants;
    for (Request request : requests) {
        ParamSets sets = variantsOf(request, requests, selection, sources);
        graphs::expectVariants(static_cast<double>(variants.size() + sets.size()), {});
        for (graphs::Literals& params : sets) {
            params.insert(request.params.begin(), request.params.end());
            variants.push_back({request.graph, std::move(params), request.cache, request.varied});
        }
    }
    return variants;
}

void keepDistinct(Work& work, Shard shard) {
    std::map<std::string, std::size_t> firsts;
    for (std::size_t index = 0; index < work.requests.size(); ++index) {
        auto& rules = work.rules[firsts.emplace(identityOf(work.requests[index]), index).first->second];
        if (rules != work.rules[index]) {
            graphs::BakeRules both = *rules;
            std::ranges::copy(work.rules[index]->exports, std::back_inserter(both.exports));
            for (const auto& [name, limit] : work.rules[index]->budget) {
                graphs::Limit& known = both.budget.emplace(name, limit).first->second;
                known = limit.most < known.most ? limit : known;
            }
            rules = std::make_shared<const graphs::BakeRules>(std::move(both));
        }
    }
    // Dealt out in the order of their hashes, so that no shard gets all the expensive values of one input.
    std::vector<std::pair<std::string, std::size_t>> dealt;
    std::ranges::transform(firsts, std::back_inserter(dealt), [&](const auto& first) {
        return std::pair(shard.count > 1 ? sha256(first.first) : "", first.second);
    });
    std::ranges::sort(dealt);
    std::set<std::size_t> own;
    for (std::size_t at = shard.index; at < dealt.size(); at += shard.count) {
        own.insert(dealt[at].second);
    }
    Work kept{work.graphs, {}, {}, work.package};
    for (const std::size_t index : own) {
        kept.requests.push_back(std::move(work.requests[index]));
        kept.rules.push_back(work.rules[index]);
    }
    work = std::move(kept);
}

}  // namespace kiln::cli
