// Tasks in order. They are made where they will stay, in links that are used again, so that a
// launch copies nothing and takes no memory from the heap.
#pragma once

#include <cstddef>
#include <deque>

#include "execution/task.hpp"

namespace gantry::cpu {

// One thread at a time adds tasks. It may call `vacancy` without the lock that guards the rest.
class TaskChain {
 public:
  struct Link {
    Link* next = nullptr;
    Task task;
  };

  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  const Task& front() const { return first_->task; }
  // The links that `size` counts stay as they are until they are popped.
  const Link& first() const { return *first_; }
  const Task& back() const { return last_->task; }

  // Where to make the next task.
  Task& vacancy() {
    if (vacant_ == nullptr) vacant_ = &links_.emplace_back();
    return vacant_->task;
  }

  void push_vacancy() {
    (size_++ == 0 ? first_ : last_->next) = vacant_;
    last_ = vacant_;
    vacant_ = spare_;
    if (spare_ != nullptr) spare_ = spare_->next;
  }

  void pop_front() {
    Link* const link = first_;
    first_ = link->next;
    --size_;
    link->task.emplace<TimestampTask>();  // Lets go of what the task owned.
    link->next = spare_;
    spare_ = link;
  }

 private:
  std::deque<Link> links_;
  Link* vacant_ = nullptr;
  Link* first_ = nullptr;
  Link* last_ = nullptr;
  Link* spare_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace gantry::cpu
