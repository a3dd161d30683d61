#include "eval/schedule.h"

#include "eval/variant_jobs.h"

namespace kiln {
namespace {

/// Tells the board which jobs are wanted how often, and counts the steps of progress.
void announceJobs(Batch& batch, const std::deque<Variant>& variants) {
    std::set<std::string> counted;
    for (const Variant& variant : variants) {
        for (const auto& [key, steps] : jobStepsOf(variant)) {
            batch.board.expect(key);
            const bool isNew = counted.insert(key).second;
            if (isNew) {
                batch.totalSteps += steps;
            }
        }
    }
}

/// A simulation runs inside the bake that shows it, so the board cannot share it. Instead the first variant that has
/// it runs ahead and keeps its frames. This marks such simulations as shared, and returns those first variants.
std::set<const Variant*> findLeaders(Batch& batch, const std::deque<Variant>& variants) {
    std::map<std::string, const Variant*> firstVariantOfKey;
    std::set<const Variant*> leaders;
    for (const Variant& variant : variants) {
        for (const Product* product : variant.misses) {
            for (const PlanNode* node : product->nodes) {
                if (!node->simulated) {
                    continue;
                }
                const Variant* first = firstVariantOfKey.try_emplace(node->key, &variant).first->second;
                if (first != &variant) {
                    batch.shared.share(*node);
                    leaders.insert(first);
                }
            }
        }
    }
    return leaders;
}

/// Keeps one variant under way for each thread, so memory does not grow with the number of variants.
class VariantQueue {
public:
    VariantQueue(Batch& batch, std::vector<const Variant*> variants) : batch_(&batch), variants_(std::move(variants)) {}

    void run() {
        const std::size_t lanes = std::min(threadCount(), variants_.size());
        for (std::size_t lane = 0; lane < lanes; ++lane) {
            batch_->board.submit("", {}, [this](Job& /*job*/) { startNext(); });
        }
        batch_->board.wait();
    }

private:
    void startNext() {
        const std::size_t index = next_.fetch_add(1);
        if (index >= variants_.size()) {
            return;
        }
        const Variant& variant = *variants_[index];
        startJobs(*batch_, variant, [this, &variant] {
            for (const auto& [key, steps] : jobStepsOf(variant)) {
                batch_->board.forget(key);
            }
            startNext();
        });
    }

    Batch* batch_;
    std::vector<const Variant*> variants_;
    std::atomic<std::size_t> next_ = 0;
};

}  // namespace

void runVariants(Batch& batch, const std::deque<Variant>& variants) {
    announceJobs(batch, variants);

    const std::set<const Variant*> leaders = findLeaders(batch, variants);
    std::vector<const Variant*> first;
    std::vector<const Variant*> afterwards;
    for (const Variant& variant : variants) {
        if (leaders.contains(&variant)) {
            first.push_back(&variant);
        } else {
            afterwards.push_back(&variant);
        }
    }
    VariantQueue(batch, std::move(first)).run();
    VariantQueue(batch, std::move(afterwards)).run();

    // Only the scheduler itself running out of memory can leave a variant like this.
    for (const Variant& variant : variants) {
        if (!variant.hasFailed() && variant.result->manifest.digest.empty()) {
            variant.runStep([] { throw std::bad_alloc(); });
        }
    }
}

}  // namespace kiln
