#include "ops/particles/trails.h"

#include <numeric>

namespace kiln {

void Trails::look(Attributes points, double time) {
    if (!history_.empty() && time <= time_ + 1e-9) {
        history_.pop_front();
    }
    points.columns["id"] = points.get("id");
    history_.push_front(std::move(points));
    history_.resize(std::min(history_.size(), frames_ + 1));
    time_ = time;
}

Paths Trails::paths() const {
    std::vector<Attributes> looks(history_.begin(), history_.end());
    for (std::uint32_t back = 0; back < looks.size(); ++back) {
        Attributes& points = looks[back];
        const Column particle = points.columns["particle"] = points.at("id");
        std::fill_n(points.create<1>("along").components[0], points.size,
                    static_cast<float>(back) / static_cast<float>(frames_));
        // An id stays with its place in the trail, so that blending two frames slides the whole trail along.
        std::ranges::transform(particle.components[0], points.createInts("id"),
                               [&](std::uint32_t id) { return id * static_cast<std::uint32_t>(frames_ + 1) + back; });
    }
    const Attributes all = concatenate(looks);
    const Words& particles = all.at("particle").components[0];
    std::vector<std::uint32_t> order(all.size);
    std::iota(order.begin(), order.end(), 0U);
    std::ranges::stable_sort(order, {}, [&](std::uint32_t row) { return particles[row]; });

    Paths paths;
    std::vector<std::uint32_t> rows;
    for (auto first = order.begin(); first != order.end();) {
        const auto last =
            std::find_if(first, order.end(), [&](std::uint32_t row) { return particles[row] != particles[*first]; });
        if (last - first > 1) {
            paths.runs.push_back({static_cast<std::uint32_t>(rows.size()), static_cast<std::uint32_t>(last - first)});
            rows.insert(rows.end(), first, last);
        }
        first = last;
    }
    paths.points = gather(all, rows);
    return paths;
}

}  // namespace kiln
