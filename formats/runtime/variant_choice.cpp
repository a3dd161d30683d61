#include "variant_choice.h"

#include <algorithm>

namespace kiln::runtime {

Result<Asset> findNearest(const Library& library, const std::string& name, const Params& params) {
    const auto inputs = library.inputs(name);
    const auto wanted = inputs ? resolveParams(*inputs, params) : inputs.error();
    const auto bakes = wanted ? library.variants(name) : wanted.error();
    if (!bakes || bakes->empty()) {
        return bakes ? library.find(name, params) : bakes.error();
    }
    std::vector<std::pair<std::size_t, double>> distances(bakes->size());
    for (const auto& entry : *wanted) {
        const auto valueIn = [&](std::size_t bake) -> const Param& { return (*bakes)[bake].at(entry.first); };
        for (std::size_t bake = 0; bake < distances.size(); ++bake) {
            distances[bake].first += valueIn(bake).text != entry.second.text ? 1U : 0U;
        }
        for (std::size_t component = 0; component < entry.second.numbers.size(); ++component) {
            const auto numberIn = [&](const Params& bake) { return bake.at(entry.first).numbers.at(component); };
            const auto [low, high] = std::ranges::minmax_element(*bakes, {}, numberIn);
            const double spread = numberIn(*high) - numberIn(*low);
            for (std::size_t bake = 0; bake < distances.size() && spread > 0; ++bake) {
                const double apart = (numberIn((*bakes)[bake]) - entry.second.numbers[component]) / spread;
                distances[bake].second += apart * apart;
            }
        }
    }
    return library.find(name,
                        (*bakes)[static_cast<std::size_t>(std::ranges::min_element(distances) - distances.begin())]);
}

Error withBakesListed(Error error, const Library& library, const std::string& name) {
    constexpr std::size_t mostListed = 12;
    const auto bakes = library.variants(name);
    for (std::size_t at = 0; bakes && at < std::min(bakes->size(), mostListed); ++at) {
        error.message += (at == 0 ? "; it is cooked for " : " and ") + describe((*bakes)[at]);
    }
    if (bakes && bakes->size() > mostListed) {
        error.message += " and " + std::to_string(bakes->size() - mostListed) + " more";
    }
    return error;
}

}  // namespace kiln::runtime
