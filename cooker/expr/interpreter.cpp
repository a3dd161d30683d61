#include "expr/interpreter.h"

#include <numeric>

#include "expr/kernels.h"
#include "math/parallel.h"

namespace kiln {
namespace {

/// One run of a tape. The constructor plans where each register lives, and `compute` runs the instructions.
class TapeRun {
public:
    TapeRun(const graphs::Tape& tape, std::span<const graphs::Reg> results, const TapeInputs& inputs);

    std::vector<Words> compute();

private:
    using Reg = graphs::Reg;

    static constexpr std::size_t blockSize = 256;

    // A register's last use is the index of an instruction, or one of these. Instruction 0 has no arguments.
    static constexpr std::size_t neverUsed = 0;
    static constexpr std::size_t usedAsResult = SIZE_MAX;

    /// Says where a register's values are. A register that is not uniform and has no column is in a scratch block.
    struct Storage {
        bool isUniform = false;                 ///< All elements have the same value, which is in `uniforms_`.
        const std::uint32_t* column = nullptr;  ///< An input or a result, which is read in place.
        std::uint32_t* result = nullptr;        ///< For a result, this is `column` for writing.
        std::size_t scratchBlock = 0;
    };

    /// As many words as a kernel handles at once, aligned for the widest vector.
    struct alignas(64) AlignedWords {
        static constexpr std::size_t count = widestVector * vectorsAtOnce;
        std::array<std::uint32_t, count> words;
    };

    /// An instruction that has to run for each element.
    struct Step {
        Reg reg;
        Kernel kernel;
    };

    /// The elements that are being computed, and the scratch memory for them.
    struct Block {
        std::size_t first = 0;
        std::size_t count = 0;
        std::uint32_t* scratch = nullptr;
    };

    std::span<const Reg> argumentsOf(std::size_t reg) const {
        return std::span(instructions_[reg].arguments).first(instructions_[reg].argumentCount);
    }
    bool isInScratch(Reg reg) const { return !storage_[reg].isUniform && storage_[reg].column == nullptr; }

    std::vector<std::size_t> findLastUses() const;
    bool resolveOnce(Reg reg);
    bool resolveLoad(Reg reg);
    void makeUniform(Reg reg, std::uint32_t word);
    std::size_t takeScratchBlock(std::vector<std::size_t>& freeBlocks);

    std::vector<Words> makeOutputs();
    void runRange(std::size_t first, std::size_t last) const;
    KernelInput kernelInputFor(Reg argument, const Block& block) const;
    void execute(const Step& step, const Block& block, std::uint32_t* out) const;
    void readNode(const graphs::Instruction& instruction, const KernelInputs& arguments, std::size_t count,
                  std::uint32_t* out) const;

    std::span<const graphs::Instruction> instructions_;
    std::span<const Reg> results_;
    const TapeInputs* inputs_;
    std::vector<Storage> storage_;
    std::vector<AlignedWords> uniforms_;
    std::vector<Step> steps_;
    std::size_t scratchBlockCount_ = 0;
};

TapeRun::TapeRun(const graphs::Tape& tape, std::span<const graphs::Reg> results, const TapeInputs& inputs)
    : instructions_(tape.instructions),
      results_(results),
      inputs_(&inputs),
      storage_(instructions_.size()),
      uniforms_(instructions_.size()) {
    std::vector<std::size_t> lastUses = findLastUses();
    std::vector<std::size_t> freeBlocks;
    for (Reg reg = 0; reg < instructions_.size(); ++reg) {
        if (lastUses[reg] == neverUsed) {
            continue;
        }
        const bool isResolved = resolveOnce(reg);
        if (isResolved) {
            continue;
        }

        // An argument's block is free after its last use, so the instruction may write over it.
        for (const Reg argument : argumentsOf(reg)) {
            if (isInScratch(argument) && lastUses[argument] == reg) {
                freeBlocks.push_back(storage_[argument].scratchBlock);
                lastUses[argument] = neverUsed;  // An argument that is given twice must be freed only once.
            }
        }
        storage_[reg].scratchBlock = takeScratchBlock(freeBlocks);
        steps_.push_back({reg, kernelFor(instructions_[reg].op)});
    }
}

/// Walks the tape backward, so that only the instructions that some result needs count as uses.
std::vector<std::size_t> TapeRun::findLastUses() const {
    std::vector<std::size_t> lastUses(instructions_.size(), neverUsed);
    for (const Reg result : results_) {
        lastUses[result] = usedAsResult;
    }

    for (std::size_t remaining = instructions_.size(); remaining > 0; --remaining) {
        const std::size_t reg = remaining - 1;
        if (lastUses[reg] == neverUsed) {
            continue;
        }
        for (const Reg argument : argumentsOf(reg)) {
            lastUses[argument] = std::max(lastUses[argument], reg);
        }
    }
    return lastUses;
}

/// Gives a register its values if that takes no work for each element. Returns whether it did.
bool TapeRun::resolveOnce(Reg reg) {
    const graphs::Instruction& instruction = instructions_[reg];
    if (instruction.op == graphs::Op::Load) {
        return resolveLoad(reg);
    }
    if (instruction.op == graphs::Op::Constant) {
        makeUniform(reg, instruction.immediate);
        return true;
    }

    for (const Reg argument : argumentsOf(reg)) {
        if (!storage_[argument].isUniform) {
            return false;
        }
    }
    std::uint32_t* words = uniforms_[reg].words.data();
    execute({reg, kernelFor(instruction.op)}, Block{.count = 1}, words);
    makeUniform(reg, words[0]);
    return true;
}

/// Resolves the load of a shared word or of a column. The elements' indices have to be made block by block.
bool TapeRun::resolveLoad(Reg reg) {
    const SlotValue& slot = inputs_->slots[instructions_[reg].immediate];
    if (const auto* word = std::get_if<std::uint32_t>(&slot)) {
        makeUniform(reg, *word);
        return true;
    }
    if (const auto* column = std::get_if<Words>(&slot)) {
        storage_[reg].column = column->data();
    }
    return storage_[reg].column != nullptr;
}

void TapeRun::makeUniform(Reg reg, std::uint32_t word) {
    uniforms_[reg].words.fill(word);
    storage_[reg].isUniform = true;
}

std::size_t TapeRun::takeScratchBlock(std::vector<std::size_t>& freeBlocks) {
    if (freeBlocks.empty()) {
        freeBlocks.push_back(scratchBlockCount_);
        ++scratchBlockCount_;
    }
    const std::size_t block = freeBlocks.back();
    freeBlocks.pop_back();
    return block;
}

std::vector<Words> TapeRun::compute() {
    std::vector<Words> outputs = makeOutputs();
    if (steps_.empty()) {
        return outputs;
    }

    // A tape that is long or reads other nodes is split into smaller tasks, so that threads share it evenly.
    constexpr std::size_t longTapeSteps = 200;
    const bool isCheap = inputs_->readers.empty() && steps_.size() < longTapeSteps;
    const std::size_t blocksPerTask = isCheap ? 16 : 2;
    parallelRanges(inputs_->count, blocksPerTask * blockSize,
                   [this](std::size_t first, std::size_t last) { runRange(first, last); });
    return outputs;
}

/// Returns an array for each result. Those that the steps have yet to fill become their registers' storage.
std::vector<Words> TapeRun::makeOutputs() {
    std::vector<Words> outputs;
    for (const Reg reg : results_) {
        Storage& storage = storage_[reg];
        const bool isRepeated = storage.result != nullptr;
        if (isRepeated) {
            const auto firstMention = std::find(results_.begin(), results_.end(), reg) - results_.begin();
            outputs.push_back(outputs[static_cast<std::size_t>(firstMention)]);
        } else if (storage.column != nullptr) {
            const SlotValue& loaded = inputs_->slots[instructions_[reg].immediate];
            outputs.push_back(std::get<Words>(loaded));
        } else if (storage.isUniform) {
            outputs.emplace_back(inputs_->count, uniforms_[reg].words[0]);
        } else {
            outputs.emplace_back(inputs_->count);
            storage.result = outputs.back().edit();
            storage.column = storage.result;
        }
    }
    return outputs;
}

void TapeRun::runRange(std::size_t first, std::size_t last) const {
    thread_local std::vector<AlignedWords> scratchMemory;
    const std::size_t neededSize = scratchBlockCount_ * blockSize / AlignedWords::count;
    if (scratchMemory.size() < neededSize) {
        scratchMemory.resize(neededSize);
    }
    auto* scratch = reinterpret_cast<std::uint32_t*>(scratchMemory.data());

    for (std::size_t blockStart = first; blockStart < last; blockStart += blockSize) {
        const Block block{.first = blockStart, .count = std::min(blockSize, last - blockStart), .scratch = scratch};
        for (const Step& step : steps_) {
            const Storage& storage = storage_[step.reg];
            std::uint32_t* out = scratch + storage.scratchBlock * blockSize;
            if (storage.result != nullptr) {
                out = storage.result + block.first;
            }
            execute(step, block, out);
        }
    }
}

inline KernelInput TapeRun::kernelInputFor(Reg argument, const Block& block) const {
    const Storage& storage = storage_[argument];
    if (storage.isUniform) {
        return {.words = uniforms_[argument].words.data(), .mask = 0};
    }
    if (storage.column != nullptr) {
        return {.words = storage.column + block.first, .mask = SIZE_MAX};
    }
    return {.words = block.scratch + storage.scratchBlock * blockSize, .mask = SIZE_MAX};
}

inline void TapeRun::execute(const Step& step, const Block& block, std::uint32_t* out) const {
    const graphs::Instruction& instruction = instructions_[step.reg];
    KernelInputs arguments;
    for (std::size_t index = 0; index < instruction.argumentCount; ++index) {
        arguments[index] = kernelInputFor(instruction.arguments[index], block);
    }

    if (step.kernel != nullptr) {
        step.kernel(arguments, instruction.immediate, block.count, out);
    } else if (instruction.op == graphs::Op::Load) {
        // The only load that becomes a step is that of the elements' indices.
        std::iota(out, out + block.count, static_cast<std::uint32_t>(block.first));
    } else {
        readNode(instruction, arguments, block.count, out);
    }
}

void TapeRun::readNode(const graphs::Instruction& instruction, const KernelInputs& arguments, std::size_t count,
                       std::uint32_t* out) const {
    const NodeReader& reader = inputs_->readers[instruction.immediate];
    for (std::size_t element = 0; element < count; ++element) {
        NodeReadArguments words{};
        for (std::size_t index = 0; index < instruction.argumentCount; ++index) {
            words[index] = arguments[index][element];
        }
        out[element] = reader(words);
    }
}

}  // namespace

std::vector<Words> runTape(const graphs::Tape& tape, std::span<const graphs::Reg> results, const TapeInputs& inputs) {
    TapeRun run(tape, results, inputs);
    return run.compute();
}

}  // namespace kiln
