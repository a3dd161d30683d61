#include "eval/bake_job.h"

#include "bake/baker.h"
#include "eval/playback.h"
#include "eval/profile.h"

namespace kiln {
namespace {

MaterialSources materialsWithCookedTextures(const Variant& variant, const Product& product, const BakeJobs& bakes) {
    MaterialSources materials = product.materials;
    for (const auto& [material, textures] : product.textures) {
        for (const auto& [slot, texture] : textures) {
            const Baked& image = bakes.bakedFor(variant, *texture);
            materials.at(material).cookedImages[slot] = image.stored.output.levels.at(0).file;
        }
    }
    return materials;
}

}  // namespace

void BakeJobs::add(const BakeGroup& group, const JobPtr& job) {
    for (std::size_t index = 0; index < group.size(); ++index) {
        places_[group[index]] = {job, index};
    }
}

JobPtr BakeJobs::jobFor(const Product& product) const {
    const auto place = places_.find(&product);
    return place != places_.end() ? place->second.job : nullptr;
}

std::vector<JobPtr> BakeJobs::all() const {
    std::vector<JobPtr> jobs;
    jobs.reserve(places_.size());
    for (const auto& [product, place] : places_) {
        jobs.push_back(place.job);
    }
    return jobs;
}

const Baked& BakeJobs::bakedFor(const Variant& variant, const Product& product) const {
    const auto hit = variant.hits.find(&product);
    if (hit != variant.hits.end()) {
        return hit->second;
    }
    const Place& place = places_.at(&product);
    if (place.job->failure) {
        std::rethrow_exception(place.job->failure);
    }
    return place.job->baked.at(place.indexInGroup);
}

std::vector<Baked> bakeGroup(Batch& batch, const Variant& variant, const BakeGroup& group, const BakeInputs& inputs,
                             const BakeJobs& bakes) {
    std::deque<Baker> bakers;
    for (const Product* product : group) {
        const bool reusesSteps = !batch.options.force;
        bakers.emplace_back(product->settings, materialsWithCookedTextures(variant, *product, bakes), variant.store,
                            reusesSteps);
    }

    Playback playback(batch, variant, group, inputs);
    playback.advanceTo(0);
    const std::uint32_t frames = group.front()->frameCount();
    for (std::uint32_t frame = 0; frame < frames; ++frame) {
        batch.tick();
        std::vector<Value> shown;
        for (const Product* product : group) {
            shown.push_back(playback.valueOf(*product->from));
        }
        // One more step makes the next frame while this one is written.
        const bool isLast = frame + 1 == frames;
        const std::size_t steps = isLast ? group.size() : group.size() + 1;
        parallelSteps(steps, [&](std::size_t step) {
            if (step == group.size()) {
                playback.advanceTo(frame + 1);
                return;
            }
            const ProfileScope profiled(batch.options.profile, group[step]->settings.name, "bake");
            bakers[step].add(shown[step]);
        });
    }
    playback.finish();

    std::vector<Baked> results;
    for (std::size_t index = 0; index < group.size(); ++index) {
        const Product& product = *group[index];
        Baked baked = bakers[index].finish();
        const std::vector<Warning> ofNodes = batch.warningsOf(product.nodes);
        baked.warnings.insert(baked.warnings.end(), ofNodes.begin(), ofNodes.end());
        recordBaked(variant.store, product.key, baked);
        results.push_back(std::move(baked));
    }
    return results;
}

}  // namespace kiln
