cmake_minimum_required(VERSION 3.20)
project(concordant LANGUAGES CXX)

option(CONCORDANT_WERROR "Treat compiler warnings as errors" OFF)
set(CONCORDANT_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 CONFIG REQUIRED)
find_package(Threads REQUIRED)

pybind11_add_module(_core NO_EXTRAS
  cpp/base/workers.cpp
  cpp/bindings/calibration.cpp
  cpp/bindings/concordance.cpp
  cpp/bindings/cpe.cpp
  cpp/bindings/detail.cpp
  cpp/bindings/distributed.cpp
  cpp/bindings/horizons.cpp
  cpp/bindings/inference.cpp
  cpp/bindings/input.cpp
  cpp/bindings/models.cpp
  cpp/bindings/module.cpp
  cpp/bindings/oracle.cpp
  cpp/bindings/sample.cpp
  cpp/bindings/sksurv.cpp
  cpp/calibration/distance_intervals.cpp
  cpp/calibration/distances.cpp
  cpp/calibration/net_benefit.cpp
  cpp/calibration/observed_risk.cpp
  cpp/calibration/pseudo_values.cpp
  cpp/calibration/ranked_risks.cpp
  cpp/calibration/risk_groups.cpp
  cpp/calibration/risk_regression.cpp
  cpp/censoring/groups.cpp
  cpp/censoring/model.cpp
  cpp/censoring/observation.cpp
  cpp/censoring/score_groups.cpp
  cpp/cox/baseline.cpp
  cpp/cox/fit.cpp
  cpp/cox/likelihood.cpp
  cpp/cox/model.cpp
  cpp/cpe/cpe.cpp
  cpp/cpe/run.cpp
  cpp/cpe/smoothed_sums.cpp
  cpp/detail/by_group.cpp
  cpp/detail/by_period.cpp
  cpp/detail/periods.cpp
  cpp/detail/permutation.cpp
  cpp/detail/ranks.cpp
  cpp/detail/screen.cpp
  cpp/distributed/bands.cpp
  cpp/distributed/blocks.cpp
  cpp/horizon/brier.cpp
  cpp/horizon/brier_side_by_side.cpp
  cpp/horizon/group_survival.cpp
  cpp/horizon/heagerty.cpp
  cpp/horizon/horizon.cpp
  cpp/horizon/own_losses.cpp
  cpp/horizon/roc.cpp
  cpp/horizon/roles.cpp
  cpp/inference/covariance.cpp
  cpp/inference/gamma.cpp
  cpp/inference/intervals.cpp
  cpp/inference/student.cpp
  cpp/oracle/breslow.cpp
  cpp/oracle/panel_sums.cpp
  cpp/pairs/by_score.cpp
  cpp/pairs/events.cpp
  cpp/pairs/harrell.cpp
  cpp/pairs/inspection.cpp
  cpp/pairs/near_ties.cpp
  cpp/pairs/pair_counts.cpp
  cpp/pairs/sample_pairs.cpp
  cpp/pairs/weight_sums.cpp
  cpp/sample/arrange.cpp
  cpp/sample/clusters.cpp
  cpp/sample/curves.cpp
  cpp/sample/follow_up.cpp
  cpp/sample/life_table.cpp
  cpp/sample/time_codes.cpp
  cpp/sample/timefix.cpp
  cpp/sort/bucket_sorter.cpp
  cpp/sort/cuts.cpp
  cpp/sort/labels.cpp
  cpp/sort/partition.cpp
  cpp/sort/sort.cpp
  cpp/statistics/brier.cpp
  cpp/statistics/calibration.cpp
  cpp/statistics/concordance.cpp
  cpp/statistics/curves.cpp
  cpp/statistics/groups.cpp
  cpp/statistics/guide.cpp
  cpp/statistics/horizons.cpp
  cpp/statistics/pairs.cpp
  cpp/statistics/periods.cpp
  cpp/statistics/risks.cpp
  cpp/statistics/roc.cpp
  cpp/statistics/sample.cpp
  cpp/statistics/screen.cpp
  cpp/statistics/tolerant.cpp
)
target_include_directories(_core PRIVATE cpp)
target_link_libraries(_core PRIVATE Threads::Threads)

if(MSVC)
  target_compile_options(_core PRIVATE /W3 /fp:precise $<$<BOOL:${CONCORDANT_WERROR}>:/WX>)
else()
  # Fused multiply-adds would make results differ between processors. Nothing reads the
  # floating-point flags, and saying so lets loops with comparisons vectorise.
  target_compile_options(_core PRIVATE -Wall -Wextra -Wpedantic -Wshadow -ffp-contract=off
                         -fno-trapping-math $<$<BOOL:${CONCORDANT_WERROR}>:-Werror>)
  # Hot loops combine flags with & and | so as not to branch.
  target_compile_options(_core PRIVATE
                         $<$<CXX_COMPILER_ID:Clang,AppleClang>:-Wno-bitwise-instead-of-logical>)
endif()

if(CONCORDANT_SANITIZE)
  target_compile_options(_core PRIVATE -fsanitize=${CONCORDANT_SANITIZE} -fno-sanitize-recover=all
                         -O1 -g1 -D_GLIBCXX_ASSERTIONS)
  target_link_options(_core PRIVATE -fsanitize=${CONCORDANT_SANITIZE})
endif()

install(TARGETS _core DESTINATION concordant)
