// When each piece of a cook's work ran, and on which thread, for `cook --trace`.
#pragma once

#include <chrono>
#include <cstdint>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

namespace kiln {

/// Safe to add to from several threads.
class Profile {
public:
    using Clock = std::chrono::steady_clock;

    struct Span {
        std::string name;
        const char* category = "";
        std::chrono::duration<double> start{};  ///< From the profile's creation.
        std::chrono::duration<double> length{};
        std::size_t thread = 0;  ///< Threads are numbered as they first appear.
    };

    /// Notes work that this thread has just finished.
    void add(std::string name, const char* category, Clock::time_point started);
    std::vector<Span> spans() const;

private:
    const Clock::time_point created_ = Clock::now();
    mutable std::mutex mutex_;
    std::vector<std::thread::id> threads_;
    std::vector<Span> spans_;
};

/// Adds its own lifetime to a profile. With a null profile it does nothing.
class ProfileScope {
public:
    ProfileScope(Profile* profile, const std::string& name, const char* category);
    ProfileScope(const ProfileScope&) = delete;
    ProfileScope& operator=(const ProfileScope&) = delete;
    ~ProfileScope();

private:
    Profile* profile_;
    std::string name_;
    const char* category_;
    Profile::Clock::time_point started_ = Profile::Clock::now();
};

}  // namespace kiln
