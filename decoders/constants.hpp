// The constants of `bayes` and `adaptive` that no equation gives. docs/topics/model.md has the equations, and
// bench/constants.py halves and doubles each constant. Sizes are in units of the largest weight.
#pragma once

namespace fewread::decoders {

// The prior on faults.

/// The number of faults is a gamma mixture of Poissons with this shape, which is Jeffreys', and this rate.
inline constexpr double kFaultsShape = 0.5;
inline constexpr double kFaultsRate = 0.1;
inline constexpr double kMostFaultyShare = 0.25;
/// The share of faults that stick on no rail starts here, with the weight of this many faults.
inline constexpr double kUsualOffRailShare = 0.02;
inline constexpr double kOffRailPriorFaults = 16;
/// Their deviations are uniform over this range: the distance between two rails.
inline constexpr float kOffRailRange = 2;
/// A rail is known to this share of the deviation that it gives.
inline constexpr double kErrorOfRail = 0.02;

// The noise.

/// No rail is known more closely than this, so the noise is never taken as less.
inline constexpr double kLeastCellNoise = 2e-4;
inline constexpr double kLeastOutputNoise = 3e-3;
/// The fresh share of a cell's variance is a small difference of two estimates, so it is held above this.
inline constexpr double kLeastFreshShare = 0.1;
/// A part of the noise is taken to exist from this many standard errors.
inline constexpr double kSignificance = 3;
/// A line that noise alone would leave so loud with this chance is taken to hold something.
inline constexpr double kChanceOfLoudNoise = 0.002;
/// A line that may hold an unknown fault still counts this much towards the noise.
inline constexpr float kLeastLineWeight = 0.02F;
/// Where lines differ in their noise, the mean of all counts as this many reads of each.
inline constexpr float kPriorReads = 5;
/// The tail of wandering cells starts as Student's t, with the weight of this many far cells.
inline constexpr double kTailPriorCells = 1;
/// A cell is far if noise alone would give this many such cells on a tile.
inline constexpr double kFarByNoise = 0.5;
/// This share of a measurement's variance widens that tail.
inline constexpr double kErrorInTail = 0.25;
/// Fewer lines give no typical value to hold a read or a channel against, and fewer reads say too little of one line.
inline constexpr int kLinesForTypical = 8;
inline constexpr int kLeastReadsOfLine = 4;

// The chip.

/// A gain or a shift of the whole tile needs this many standard errors, and this many outputs to show it.
inline constexpr double kLevelSignificance = 4;
inline constexpr double kLeastOutputsForLevel = 24;
/// Drift keeps that gain within this range. A gain outside it comes from the units of the outputs.
inline constexpr double kLeastGain = 0.2;
inline constexpr double kLargestGain = 3;
/// The rest is fitted once a quick test reaches this many standard errors, on residuals that are clipped at this many
/// times their mean size.
inline constexpr double kSignScore = 4;
inline constexpr float kClipOfResiduals = 2.5F;
/// Probes whose cosine is above this are too alike to show a channel's error.
inline constexpr float kOverlap = 0.35F;
/// A field, a curve or errors of the channels are kept if they raise the log likelihood by this much.
inline constexpr double kProof = 8;
/// The highest total degree of a smooth field.
inline constexpr int kFieldDegree = 7;
/// In that fit a line's noise is Student's t with this many degrees of freedom, for the sake of unknown faults.
inline constexpr double kLineFreedom = 6;
/// The fit takes a cell for a fault if noise alone would give this many such cells on a tile. A cell that it takes
/// keeps all its noise while the fit removes a part of the others', so a lenient bar turns noise into faults.
inline constexpr double kPursuitFalseAlarms = 0.1;

// Belief propagation.

/// A line gets a factor of its own once it may hold a fault with this probability.
inline constexpr float kWakingProbability = 0.15F;
/// Before a line has been weighed, its message is its lone likelihood ratio held within this many nats.
inline constexpr float kFirstMessage = 4;
inline constexpr float kDamping = 0.25F;
/// A line is weighed again when it and a crossing line differ by this much on their cell's probability.
inline constexpr float kDisagreement = 0.05F;
/// A line that one fault does not explain tries this many first faults.
inline constexpr int kWideSingles = 8;
/// Sets of more faults are sought while they come within this many nats of the best.
inline constexpr float kWithinReach = 3;
/// The sets that a line leaves out are taken to have this sum of squared deviations. They count less and less in reads
/// whose signal-to-noise ratio is below the second figure, where the listed sets leave little out.
inline constexpr float kOutlierPower = 2;
inline constexpr float kWeakDrive = 8;
/// Two faults are also weighed with their columns exchanged, if that is within this many nats.
inline constexpr double kLeastLogRatio = -5;
/// A cell is kept in view from this probability, and taken out of the noise from this one.
inline constexpr float kLeastCandidate = 0.002F;
inline constexpr float kSure = 0.9F;
/// Passes end when the noise of a dense read moves by less than this share, and all else by less than the second. A
/// likelihood ratio of 9 nats moves by 9 times the first.
inline constexpr double kNoiseTolerance = 0.025;
inline constexpr double kLooseTolerance = 0.2;

// The list.

/// Unless this many cells are likelier stuck than not, a list that expects less than this F1 holds only cells of at
/// least this probability.
inline constexpr int kPlainFaults = 5;
inline constexpr double kLeastUsefulF1 = 0.6;
inline constexpr float kPlainProbability = 0.85F;
/// An empty list is doubted by this many times the share of faults that the reads could have missed.
inline constexpr double kDoubtOfEmptyList = 4;

// Crowded tiles, dead lines and shorts.

/// Past this spread, a fifth of all cells have moved visibly.
inline constexpr double kDenseSpread = 0.08;
/// A map is crowded with more than this many faults in all, this many on a line, and fewer than this many outputs for
/// each.
inline constexpr double kFewFaults = 8;
inline constexpr double kCrowdedLine = 0.4;
inline constexpr double kOutputsPerFault = 12;
/// It must then explain this many times the nats that it takes to name its cells.
inline constexpr double kBeyondChance = 2.5;
/// A start among many faults picks cells from this many standard errors, since the others are its noise.
inline constexpr double kGreedyScore = 3.3;
/// In units of half the largest deviation: an output that takes about six aligned faults, and a mean square that takes
/// twenty.
inline constexpr double kHugeOutput = 9;
inline constexpr double kHugeMeanSquare = 24;
/// A dead line's energy is at least this many times that of a quiet line, and a few faults mimic it with at most this
/// chance.
inline constexpr double kLoudness = 5;
inline constexpr double kChanceOfAccident = 1e-5;
/// A short moves its cell by this multiple of the largest deviation that a rail can give.
inline constexpr float kLeastShort = 1.75F;

// Choosing probes.

/// A read with signal-to-noise ratio s on a line is taken to leave exp(-kResolving s) of its doubt.
inline constexpr float kResolving = 0.3F;
/// A line that surely holds a fault takes this many times more signal, since it has several bits still to give.
inline constexpr float kDepth = 2;
/// A candidate this likely has no rival worth a read.
inline constexpr float kSettled = 0.98F;
/// A group of lines is worth a phase at this share of the most that any group is worth.
inline constexpr float kWorthAPhase = 0.1F;
/// The posterior is settled only once its first sweeps come within this factor of the stopping threshold.
inline constexpr double kSlackOfRoughDoubt = 1.2;
/// The chance that two faults on one line cancel in a dense read.
inline constexpr double kChanceOfCancelling = 0.3;
/// On a tile whose healthy cells wander, dense and chosen probes take turns in runs of this many.
inline constexpr int kDenseRun = 4;
/// After this many reads there, a line is driven alone for a cell whose chances of being stuck and of having wandered
/// have this product.
inline constexpr int kReadsBeforeConfirming = 16;
inline constexpr float kDoubtWorthARead = 0.1F;
/// Channels that err are learned from this many dense reads of each direction.
inline constexpr int kReadsOfChannels = 3;
/// A search gives up on a crowded tile after this many reads for each fault on a line.
inline constexpr double kReadsPerFaultOnLine = 12;

}  // namespace fewread::decoders
