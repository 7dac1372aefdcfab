// Time is cut into chunks, in each of which every horizon is either still ahead or already passed.
// A first walk back through each chunk finds what it adds to the losses and to censoring's drift.
// That tells how each chunk must start for the second walk, which gives every row's influence.
#include "horizon/brier_side_by_side.hpp"

#include <array>
#include <cstring>
#include <numeric>
#include <vector>

#include "base/vector.hpp"

namespace concordant {
namespace {

using Vector = Simd<double>::Vector;
constexpr std::size_t kLanes = Simd<double>::kLanes;

// One number for each of kLanes horizons.
struct alignas(sizeof(Vector)) Lanes {
  Vector all{};

  double get(std::size_t lane) const {
    double value;
    std::memcpy(&value, reinterpret_cast<const char*>(&all) + lane * sizeof value, sizeof value);
    return value;
  }
  void set(std::size_t lane, double value) {
    std::memcpy(reinterpret_cast<char*>(&all) + lane * sizeof value, &value, sizeof value);
  }
  double sum() const {
    const auto numbers = std::bit_cast<Numbers>(*this);
    return std::accumulate(numbers.begin() + 1, numbers.end(), numbers[0]);
  }

 private:
  using Numbers = std::array<double, kLanes>;
};

struct Losses {
  Lanes model, null;

  Term get(std::size_t lane) const { return {model.get(lane), null.get(lane)}; }
  void set(std::size_t lane, Term term) {
    model.set(lane, term.numerator);
    null.set(lane, term.denominator);
  }
};

// Some horizons, as one chunk sees them.
struct Bundle {
  Lanes is_ahead;        // 1 if the chunk's events are by the horizon.
  Lanes is_estimated;    // 1 if its censorings shape the weights.
  Lanes as_survivor[2];  // The weight of a row that is not censored, and of one that is.
  Lanes incidence, share;
  Lanes score, null, relative;  // The estimates, once they are known.

  Losses later, drift;  // As in add_censoring_effect, at the walk's current time.
  Losses effect[2];     // Per weight, of a row at that time: not censored, and censored.
  Lanes gaps[3];        // The current row's influence on the three estimates, before it is scaled.
  Lanes squares[3];     // Of those.
};

struct Chunk {
  Range positions;
  HorizonSizes leavers;       // Events of any cause, weighted as they are by a later horizon.
  HorizonSizes survivors[2];  // Rows that are not censored, and rows that are, as plain controls.
  double weight_after = 0;
  double stays = 0;  // Summed over its times.
  std::vector<Bundle> bundles;
  std::array<double, 3> squares_of_sum{};
};

// An influence that the caller wants for every position.
struct Kept {
  std::size_t estimate, cell;
  double scale;
  double* by_position;
};

class SideBySide {
 public:
  SideBySide(const FollowedSample& sample, std::span<const Survivors> survivors,
             Predictions predictions, const double* shares, Workers& workers)
      : sample_(sample),
        survivors_(survivors),
        predictions_(predictions),
        shares_(shares),
        count_(survivors.size()),
        workers_(workers) {
    std::vector<std::size_t> cuts{0};
    const auto opens_time = [&](std::size_t p) { return (sample.marks[p] & kNewValue) != 0; };
    for (const Range each : split_rows_at({0, sample.size()}, opens_time)) cuts.push_back(each.end);
    for (const Survivors& each : survivors) cuts.insert(cuts.end(), {each.first, each.passed});
    std::sort(cuts.begin(), cuts.end());
    cuts.erase(std::unique(cuts.begin(), cuts.end()), cuts.end());
    chunks_.resize(cuts.size() - 1);
    for (std::size_t c = 0; c < chunks_.size(); ++c) chunks_[c].positions = {cuts[c], cuts[c + 1]};
  }

  void evaluate(HorizonSizes* sizes, const BrierOutput& out) {
    for_each([&](Chunk& chunk) { measure(chunk); });
    double size = 0, squared_weight = 0;
    for (auto chunk = chunks_.rbegin(); chunk != chunks_.rend(); ++chunk) {
      chunk->weight_after = size;
      chunk->bundles.resize((count_ + kLanes - 1) / kLanes);
      for (const HorizonSizes& rows : chunk->survivors) {
        size += rows.weight;
        squared_weight += rows.squared_control_weight;
      }
    }
    for (std::size_t h = 0; h < count_; ++h) sizes[h] = place_horizon(h);
    for_each([&](Chunk& chunk) { vectorised([&] { walk<false>(chunk); }); });

    Term summed{};
    for (std::size_t h = 0; h <= count_; ++h) {
      const Term total = h < count_ ? join_chunks(h, size) : summed;
      if (h < count_) summed += total * shares_[h];
      out.score.totals[h] = {total.numerator, size};
      out.null.totals[h] = {total.denominator, size};
      out.relative.totals[h] = total;
    }
    if (out.score.wanted == 0) return;

    of_sum_ = estimates(summed, size);
    const RatioOutput* outputs[] = {&out.score, &out.null, &out.relative};
    for (std::size_t k = 0; k < 3; ++k) {
      for (std::size_t h = 0; outputs[k]->influence.by_unit && h < outputs[k]->wanted; ++h) {
        kept_.push_back({k, h, reciprocal(outputs[k]->totals[h].denominator),
                         outputs[k]->influence.by_unit + h * sample_.size()});
      }
    }
    for_each([&](Chunk& chunk) { vectorised([&] { walk<true>(chunk); }); });
    for (std::size_t k = 0; k < 3; ++k) {
      for (std::size_t h = 0; h < outputs[k]->wanted; ++h) {
        double squares = 0;
        for (const Chunk& chunk : chunks_) {
          squares += h < count_ ? chunk.bundles[h / kLanes].squares[k].get(h % kLanes)
                                : chunk.squares_of_sum[k];
        }
        const double scale = reciprocal(outputs[k]->totals[h].denominator);
        outputs[k]->pooled[h] = {squares * scale * scale, 1, squared_weight / (size * size)};
      }
    }
  }

 private:
  template <class Visit>
  void for_each(const Visit& visit) {
    workers_.for_each(chunks_.size(), [&](std::size_t c, unsigned) { visit(chunks_[c]); });
  }

  static std::array<double, 3> estimates(Term total, double size) {
    return {total.numerator / size, total.denominator / size,
            total.numerator * reciprocal(total.denominator)};
  }

  void measure(Chunk& chunk) const {
    HorizonSizes leavers, survivors[2];
    for (std::size_t p = chunk.positions.begin; p < chunk.positions.end; ++p) {
      const Mark mark = sample_.marks[p];
      const double own = sample_.weight(p), weight = own * sample_.observation.inverse[p];
      const double copies = sample_.copies(p), each = sample_.concentration(p);
      leavers.add(0, weight * is_event(mark), weight * is_competing(mark), copies, each);
      survivors[is_censored(mark)].add(own, 0, own, copies, each);
    }
    chunk.leavers = leavers;
    std::copy_n(survivors, 2, chunk.survivors);
  }

  HorizonSizes place_horizon(std::size_t h) {
    const auto [first, passed, followed] = survivors_[h];
    const double inverse = first < sample_.size() ? sample_.observation.inverse[first] : 0;
    const std::size_t lane = h % kLanes;
    HorizonSizes sizes{.followed = 1};
    for (Chunk& chunk : chunks_) {
      Bundle& bundle = chunk.bundles[h / kLanes];
      const std::size_t begin = chunk.positions.begin;
      bundle.is_ahead.set(lane, begin < passed);
      bundle.is_estimated.set(lane, begin < first);
      bundle.share.set(lane, shares_[h]);
      if (begin < passed) sizes += chunk.leavers;
      for (const bool censored : {false, true}) {
        const double factor = begin >= (censored ? first : passed) ? inverse : 0;
        bundle.as_survivor[censored].set(lane, factor);
        sizes += chunk.survivors[censored].with_controls_times(factor);
      }
    }
    for (Chunk& chunk : chunks_) chunk.bundles[h / kLanes].incidence.set(lane, sizes.incidence());
    return sizes;
  }

  // Replaces what each chunk adds by how it starts, and returns the horizon's losses.
  Term join_chunks(std::size_t h, double size) {
    const std::size_t lane = h % kLanes;
    Term later{}, drift{};
    for (auto chunk = chunks_.rbegin(); chunk != chunks_.rend(); ++chunk) {
      Bundle& bundle = chunk->bundles[h / kLanes];
      const Term own = bundle.later.get(lane), gain = bundle.drift.get(lane);
      bundle.later.set(lane, later);
      bundle.drift.set(lane, drift);
      drift += gain + later * (chunk->stays * bundle.is_estimated.get(lane));
      later += own;
    }
    const auto [score, null, relative] = estimates(later, size);
    for (Chunk& chunk : chunks_) {
      Bundle& bundle = chunk.bundles[h / kLanes];
      bundle.drift.set(lane, bundle.drift.get(lane) - drift);  // It is 0 at the start of time.
      bundle.score.set(lane, score);
      bundle.null.set(lane, null);
      bundle.relative.set(lane, relative);
    }
    return later;
  }

  // A row's risks, in whole vectors.
  CONCORDANT_INLINE void fetch(std::size_t position, Lanes* risks) const {
    const auto columns = predictions_.columns;
    const Row row = sample_.order[position];
    const Row soon = sample_.order[position - std::min(position, kLookAhead)];
    prefetch(&columns.back()[soon]);
    for (std::size_t h = 0; h < columns.size(); ++h) {
      if (h % 8 == 0 || columns[h].stride == 1) prefetch(&columns[h][soon]);
      std::memcpy(reinterpret_cast<char*>(risks) + h * sizeof(double), &columns[h][row],
                  sizeof(double));
    }
  }

  template <bool kInfluence>
  CONCORDANT_INLINE void walk(Chunk& chunk) const {
    // Risks are fetched a few rows early, so that their stores have landed when they are read.
    constexpr std::size_t kRows = 4;
    const double origin = predictions_.of_survival, sign = 1 - 2 * origin;
    const SortedSample sample = sample_;
    const double* inverse = sample_.observation.inverse;
    const std::span<Bundle> bundles = chunk.bundles;
    const std::span<const Kept> kept = kept_;
    const std::size_t first = chunk.positions.begin;
    std::vector<Lanes> risks(kRows * bundles.size());
    std::array<double, 3> squares{};
    double stays = 0;
    RiskSet set{.positions = {chunk.positions.end, 0}, .at_risk = chunk.weight_after};

    const auto risks_of = [&](std::size_t p) { return &risks[p % kRows * bundles.size()]; };
    for (std::size_t p = chunk.positions.end, fetched = p; p-- > first;) {
      while (fetched > first && fetched + kRows > p + 1) {
        --fetched;
        fetch(fetched, risks_of(fetched));
      }
      if (p < set.positions.begin) {
        set.censored = 0;
        do {
          const std::size_t q = --set.positions.begin;
          set.at_risk += sample.weight(q);
          set.censored += sample.weight(q) * is_censored(sample.marks[q]);
        } while (!(sample.marks[set.positions.begin] & kNewValue));
        const LogSteps steps = martingale_steps(set);
        stays += steps.stays;
        for (Bundle& bundle : bundles) pass_time<kInfluence>(bundle, steps);
      }

      const Mark mark = sample.marks[p];
      const bool censored = is_censored(mark);
      const double own = sample.weight(p), weight = own * inverse[p];
      const double of_case = weight * is_event(mark), of_competing = weight * is_competing(mark);
      const double each = sample.concentration(p);
      const Lanes* risk = risks_of(p);
      Losses sum;
      for (Bundle& b : bundles) {
        const Vector as_case = of_case * b.is_ahead.all;
        const Vector as_control = of_competing * b.is_ahead.all + own * b.as_survivor[censored].all;
        const Vector x = origin + sign * risk++->all, f = b.incidence.all;
        Vector model = as_case * ((1 - x) * (1 - x)) + as_control * (x * x);
        Vector null = as_case * ((1 - f) * (1 - f)) + as_control * (f * f);
        b.later.model.all += model;
        b.later.null.all += null;
        if constexpr (!kInfluence) continue;
        model += own * b.effect[censored].model.all;
        null += own * b.effect[censored].null.all;
        const Vector gaps[] = {model - own * b.score.all, null - own * b.null.all,
                               model - null * b.relative.all};
        for (std::size_t k = 0; k < 3; ++k) {
          b.gaps[k].all = gaps[k];
          b.squares[k].all += gaps[k] * gaps[k] * each;
        }
        sum.model.all += b.share.all * model;
        sum.null.all += b.share.all * null;
      }
      if constexpr (!kInfluence) continue;
      const double model = sum.model.sum(), null = sum.null.sum();
      const double gaps[] = {model - own * of_sum_[0], null - own * of_sum_[1],
                             model - null * of_sum_[2]};
      for (std::size_t k = 0; k < 3; ++k) squares[k] += gaps[k] * gaps[k] * each;
      for (const auto [k, h, scale, by_position] : kept) {
        const double gap = h < count_ ? bundles[h / kLanes].gaps[k].get(h % kLanes) : gaps[k];
        by_position[p] = gap * scale * (sample.counts ? std::sqrt(each) : 1);
      }
    }
    chunk.stays = stays;
    chunk.squares_of_sum = squares;
  }

  template <bool kInfluence>
  CONCORDANT_INLINE static void pass_time(Bundle& b, LogSteps steps) {
    for (Lanes Losses::* loss : {&Losses::model, &Losses::null}) {
      const Vector later = (b.later.*loss).all * b.is_estimated.all;
      Vector& drift = (b.drift.*loss).all;
      if constexpr (kInfluence) {
        (b.effect[false].*loss).all = drift;
        (b.effect[true].*loss).all = drift + later * (steps.stays - steps.is_censored);
      }
      drift += later * steps.stays;
    }
  }

  const FollowedSample& sample_;
  std::span<const Survivors> survivors_;
  Predictions predictions_;
  const double* shares_;
  std::size_t count_;
  Workers& workers_;
  std::vector<Chunk> chunks_;
  std::vector<Kept> kept_;
  std::array<double, 3> of_sum_{};  // The estimates for the horizons' weighted sum.
};

}  // namespace

bool evaluate_side_by_side(const FollowedSample& sample, const Horizons& horizons,
                           Predictions predictions, const double* shares, HorizonSizes* sizes,
                           const BrierOutput& out, Workers& workers) {
  constexpr std::size_t kMostHorizons = 512;  // Each chunk keeps a few numbers for each.
  if (sample.strata() > 1 || sample.units || !sample.observation.from_sample) return false;
  if (!horizons.groups.empty() || out.score.influence.by_row || horizons.count > kMostHorizons)
    return false;
  std::vector<Survivors> survivors;
  for (std::size_t h = 0; h < horizons.count; ++h) {
    survivors.push_back(
        find_survivors(sample, sample.stratum(0), horizons.reached[h], horizons.passed[h]));
    if (!survivors.back().followed) return false;
  }
  SideBySide(sample, survivors, predictions, shares, workers).evaluate(sizes, out);
  return true;
}

}  // namespace concordant
