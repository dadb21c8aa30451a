# Written by scripts/write_stubs.py.
# fmt: off
from collections.abc import Callable, Iterable, Mapping
from datetime import timedelta
from os import PathLike
from typing import Any, Literal, TypeAlias, TypedDict

from numpy.typing import ArrayLike

from ._decoder import Decoder
from ._parts import Correction, DeviceLaw, FaultPattern
from ._reading import Reader

_Path: TypeAlias = str | PathLike[str]
_Data: TypeAlias = _Path | ArrayLike | Mapping[str, Any]

class _Shared0(TypedDict, total=False):
    methods: str | type[Decoder] | Iterable[str | type[Decoder]] | None

class _Shared1(TypedDict, total=False):
    faults: int | Iterable[int] | None
    assumed_age: float | str | timedelta | Iterable[float | str | timedelta] | None

class _Shared2(TypedDict, total=False):
    noise: float | str | Iterable[float | str] | None
    tile: int | str | tuple[int, int] | Iterable[int | str | tuple[int, int]] | None
    encoding: str | Iterable[str] | None
    cell: str | type[DeviceLaw] | Iterable[str | type[DeviceLaw]] | None
    devices_per_cell: int | Iterable[int] | None
    device_weights: str | Iterable[str] | None
    scaling: str | Iterable[str] | None
    slices: int | Iterable[int] | None
    cell_bits: int | Iterable[int] | None
    device: _Data | Iterable[_Data] | None
    g_min: float | str | Iterable[float | str] | None
    g_max: float | str | Iterable[float | str] | None
    programming_error: bool | Iterable[bool] | None
    drift: bool | Iterable[bool] | None
    clamp: bool | Iterable[bool] | None
    flicker_noise: bool | Iterable[bool] | None
    flicker_memory: float | str | timedelta | Iterable[float | str | timedelta] | None
    dac_bits: int | Iterable[int] | None
    adc_bits: int | Iterable[int] | None
    adc_range: float | Iterable[float] | None
    outputs_per_adc: int | Iterable[int] | None
    adc_gain_spread: float | str | Iterable[float | str] | None
    wire_ohms: float | Iterable[float] | None
    output_wire_ohms: float | Iterable[float] | None
    ir_drop: float | Iterable[float] | None
    output_noise: float | str | Iterable[float | str] | None
    forward_only: bool | Iterable[bool] | None
    sample_and_hold: bool | Iterable[bool] | None
    adc_offset_spread: float | str | Iterable[float | str] | None
    inputs: str | Iterable[str] | None
    inputs_at_once: int | Iterable[int] | None
    signed_phases: int | Iterable[int] | None
    iv_curvature: float | Iterable[float] | None

class _Shared3(TypedDict, total=False):
    weights: _Data | None

class _Shared4(TypedDict, total=False):
    rates_per: str | Iterable[str] | None
    read_time: float | str | timedelta | Iterable[float | str | timedelta] | None
    transposed_read_time: float | str | timedelta | Iterable[float | str | timedelta] | None
    read_energy: float | str | Iterable[float | str] | None
    transposed_read_energy: float | str | Iterable[float | str] | None
    write_time: float | str | timedelta | Iterable[float | str | timedelta] | None
    write_energy: float | str | Iterable[float | str] | None
    operation_time: float | str | timedelta | Iterable[float | str | timedelta] | None
    operation_energy: float | str | Iterable[float | str] | None
    tiles_at_once: int | Iterable[int] | None
    tiles: int | Iterable[int] | None
    fault_rate: float | str | Iterable[float | str] | None
    fault_rate_spread: float | str | Iterable[float | str] | None
    initial_density: float | str | Iterable[float | str] | None
    patches: int | Iterable[int] | None

class _Shared5(TypedDict, total=False):
    chip: _Data | Iterable[_Data] | None
    believed: _Data | Iterable[_Data] | None
    timing: bool | None

class _Shared6(TypedDict, total=False):
    age: float | str | timedelta | Iterable[float | str | timedelta] | None
    scenario: _Path | Iterable[_Path] | None
    slice_outputs: str | Iterable[str] | None
    fault_pattern: str | type[FaultPattern] | Iterable[str | type[FaultPattern]] | None
    fault_list: _Data | Iterable[_Data] | None
    measured: _Data | Iterable[_Data] | None
    stuck_high_share: float | str | Iterable[float | str] | None
    low_rail: float | str | Iterable[float | str] | None
    high_rail: float | str | Iterable[float | str] | None
    g_stuck_off: float | str | Iterable[float | str] | None
    g_stuck_on: float | str | Iterable[float | str] | None
    visible: float | str | Iterable[float | str] | None
    baseline: str | Iterable[str] | None
    commission_age: float | str | timedelta | Iterable[float | str | timedelta] | None
    commission_repeats: int | Iterable[int] | None
    check_interval: float | str | timedelta | Iterable[float | str | timedelta] | None
    reference_arithmetic: _Path | Iterable[_Path] | None

class _Shared7(TypedDict, total=False):
    model: _Path | None
    task: Literal["images", "text", "language"] | None
    samples: int | None
    analog: _Path | None
    chips: int | None

class _Shared8(TypedDict, total=False):
    data: _Data | None
    images: int | None

class _Shared9(TypedDict, total=False):
    reads: int | Iterable[int] | None
    repairs: _Path | Iterable[_Path] | None
    spending: str | Iterable[str] | None
    years: float | None
    corrections: str | type[Correction] | Iterable[str | type[Correction]] | None
    correction_reads: int | None
    margin: _Path | None
    programming: str | Iterable[str] | None

class _Shared10(TypedDict, total=False):
    out: _Path | None

class _Shared11(TypedDict, total=False):
    overwrite: bool | None

class _Shared12(TypedDict, total=False):
    format: Literal["text", "csv", "json", "markdown", "latex"] | None
    threads: int | None
    config: _Data | None
    ledger: _Path | None
    runs: _Path | None

class _Shared13(TypedDict, total=False):
    seed: int | None

class _Shared14(TypedDict, total=False):
    gpu: _Path | None

class _Shared15(TypedDict, total=False):
    part: _Path | None

class _Shared16(TypedDict, total=False):
    unit: _Path | None
    threshold: float | str | None
    coverage: float | str | None
    curved: bool | None
    time_unit: _Path | None
    date_order: Literal["dmy", "mdy"] | None
    falls: Literal["refuse", "hold", "reset"] | None

class _Shared17(TypedDict, total=False):
    spares: _Path | Iterable[_Path] | None
    spare_kind: str | Iterable[str] | None

class _Shared18(TypedDict, total=False):
    rails: float | Iterable[float] | None

class _Shared19(TypedDict, total=False):
    reference: _Data | None

class _Shared20(TypedDict, total=False):
    gain: float | None
    hardware: str | Reader | Callable[..., Any] | None
    read_timeout: float | str | timedelta | None

class _Shared21(TypedDict, total=False):
    chip: _Data | None
    tile: int | str | tuple[int, int] | None

class _Shared22(TypedDict, total=False):
    encoding: Literal["offset", "pair"] | None
    cell: str | type[DeviceLaw] | None
    device_weights: Literal["equal", "binary"] | None
    scaling: Literal["tile", "output"] | None
    cell_bits: int | None
    device: _Data | None
    g_min: float | str | None
    g_max: float | str | None
    programming_error: bool | None
    drift: bool | None
    clamp: bool | None
    flicker_noise: bool | None
    flicker_memory: float | str | timedelta | None
    dac_bits: int | None
    outputs_per_adc: int | None
    wire_ohms: float | None
    output_wire_ohms: float | None
    ir_drop: float | None
    age: float | str | timedelta | None

class _Shared23(TypedDict, total=False):
    devices_per_cell: int | None
    slices: int | None
    adc_bits: int | None
    adc_range: float | None

class _Shared24(TypedDict, total=False):
    believed: _Data | None
    forward_only: bool | None
    sample_and_hold: bool | None
    stuck_high_share: float | str | None
    low_rail: float | str | None
    high_rail: float | str | None
    g_stuck_off: float | str | None
    g_stuck_on: float | str | None
    visible: float | str | None
    check_interval: float | str | timedelta | None

class _Shared25(TypedDict, total=False):
    inputs: Literal["signed", "unsigned", "bit-serial"] | None
    inputs_at_once: int | None
    signed_phases: int | None
    iv_curvature: float | None

class _Shared26(TypedDict, total=False):
    amplitude: float | None

class _Shared27(TypedDict, total=False):
    repeats: int | None

class _Shared28(TypedDict, total=False):
    calibration_images: int | None
    precision: Literal["fp32", "tf32", "fp16"] | None

class _Shared29(TypedDict, total=False):
    backend: Literal["cpu", "cuda"] | None

class _Shared30(TypedDict, total=False):
    reads: int | None

class _Shared31(TypedDict, total=False):
    published: bool | None

class _Shared32(TypedDict, total=False):
    metrics: _Data | None
    instances: _Data | None
    keys: _Path | Iterable[_Path] | None

class _Shared33(TypedDict, total=False):
    require_pass: bool | None

class _Shared34(TypedDict, total=False):
    adc_gain_spread: float | str | None
    scenario: _Path | None

class _Shared35(TypedDict, total=False):
    noise: float | str | None
    baseline: Literal["programmed", "drift-model", "last-check", "commissioned"] | None
    faults: int | None
    instance: int | None
    output_noise: float | str | None
    slice_outputs: Literal["summed", "separate"] | None
    adc_offset_spread: float | str | None
    fault_pattern: str | type[FaultPattern] | None
    fault_list: _Data | None
    measured: _Data | None
    commission_age: float | str | timedelta | None
    commission_repeats: int | None
    assumed_age: float | str | timedelta | None
    reference_arithmetic: _Path | None

class _Shared36(TypedDict, total=False):
    design: str | Mapping[str, Any] | None

class _Shared37(TypedDict, total=False):
    known: _Data | None
    commissioned: _Data | None

class _Shared38(TypedDict, total=False):
    watch_reads: int | None

class _Shared39(TypedDict, total=False):
    titles: bool | None

class BudgetOptions(_Shared0, _Shared1, _Shared2, _Shared3, _Shared4, _Shared5, _Shared6, _Shared7, _Shared8, _Shared9, _Shared10, _Shared11, _Shared12, _Shared13, total=False):
    density: float | str | Iterable[float | str] | None
    target_f1: float | str | Iterable[float | str] | None
    max_escape: float | str | Iterable[float | str] | None
    max_false_alarms: float | None
    max_instances: int | None
    one_age: bool | None

class CertifyOptions(_Shared10, _Shared12, _Shared13, _Shared14, _Shared15, _Shared16, total=False):
    gpu_report: _Data | None
    kernel_log: _Data | None
    fault_map: _Data | None
    screens: _Data | Iterable[_Data] | None
    components: _Path | Iterable[_Path] | None
    firmware: _Data | None
    expect_firmware: _Path | None
    expect_vbios: _Path | None
    declare: _Path | Iterable[_Path] | None
    spares: int | None
    fleet: _Data | None
    history: _Data | None
    profile: _Data | None
    append: bool | None
    find: _Path | None
    replay: _Data | None

class ChipOptions(_Shared1, _Shared2, _Shared3, _Shared4, _Shared6, _Shared10, _Shared11, _Shared12, _Shared13, _Shared17, _Shared18, total=False):
    gain: float | Iterable[float] | None
    amplitude: float | Iterable[float] | None

class CommissionOptions(_Shared10, _Shared11, _Shared12, _Shared13, _Shared18, _Shared19, _Shared20, _Shared21, _Shared22, _Shared23, _Shared24, _Shared25, _Shared26, _Shared27, total=False): ...

class DriftOptions(_Shared2, _Shared3, _Shared5, _Shared7, _Shared8, _Shared10, _Shared11, _Shared12, _Shared13, _Shared28, _Shared29, _Shared30, _Shared31, total=False):
    programming: Literal["plain", "feedback"] | None
    methods: str | type[Correction] | Iterable[str | type[Correction]] | None
    scenarios: _Path | Iterable[_Path] | None
    ages: float | str | timedelta | Iterable[float | str | timedelta] | None
    mode: Literal["weight-space", "converters"] | None

class FitDeviceOptions(_Shared10, _Shared11, _Shared12, _Shared13, total=False):
    targets: _Data | None
    times: float | str | timedelta | Iterable[float | str | timedelta] | None
    unit: Literal["nS", "uS", "mS", "S", "ohm", "kohm", "Mohm"] | None
    target_column: _Path | None
    time_column: _Path | None
    value_column: _Path | None

class GradeOptions(_Shared12, _Shared13, _Shared32, _Shared33, total=False): ...

class InferOptions(_Shared3, _Shared8, _Shared12, _Shared13, _Shared21, _Shared22, _Shared23, _Shared27, _Shared28, _Shared29, _Shared34, total=False):
    logits: _Path | None

class LedgerOptions(_Shared12, _Shared13, total=False):
    authority: _Data | None
    other_runs: _Data | None

class LocateOptions(_Shared3, _Shared10, _Shared11, _Shared12, _Shared13, _Shared18, _Shared20, _Shared21, _Shared22, _Shared23, _Shared24, _Shared25, _Shared26, _Shared30, _Shared34, _Shared35, _Shared36, _Shared37, total=False):
    method: str | type[Decoder] | None
    max_faults: int | None
    previous: _Data | None
    forward_in: _Data | None
    forward_out: _Data | None
    transposed_in: _Data | None
    transposed_out: _Data | None
    max_reads: int | None

class LoopOptions(_Shared0, _Shared2, _Shared3, _Shared4, _Shared5, _Shared6, _Shared7, _Shared8, _Shared9, _Shared10, _Shared11, _Shared12, _Shared13, _Shared17, _Shared28, _Shared29, _Shared36, _Shared38, total=False):
    fast_forward: bool | None
    waves: float | str | Iterable[float | str] | None
    max_exhaustion: float | str | None
    share_reads: bool | None
    accuracy_every: int | None
    before_checks: bool | None
    simulated_tiles: int | None

class MmaOptions(_Shared12, _Shared13, _Shared14, total=False):
    input: Literal["fp16", "bf16", "tf32", "e4m3", "e5m2"] | None
    output: Literal["fp32", "fp16"] | None
    path: Literal["direct", "widened"] | None
    block: int | None
    aligned_bits: int | None
    min_exponent: int | None
    result_bits: int | None
    rounding: Literal["toward-zero", "nearest-even"] | None
    alpha: float | None
    beta: float | None

class NewOptions(_Shared12, _Shared13, total=False):
    study: Literal["table", "budget", "drift", "loop"] | None

class ProbesOptions(_Shared10, _Shared11, _Shared12, _Shared13, _Shared21, _Shared25, _Shared26, total=False):
    forward: int | None
    transposed: int | None
    family: Literal["dense", "sparse", "coded", "graded", "phased"] | None

class RegisterOptions(_Shared12, _Shared13, total=False):
    check: bool | None
    timestamp: _Path | None

class ReportOptions(_Shared10, _Shared12, _Shared13, _Shared39, total=False):
    figures: bool | None

class RunOptions(_Shared12, _Shared13, _Shared33, total=False): ...

class ScreenOptions(_Shared3, _Shared10, _Shared11, _Shared12, _Shared13, _Shared15, _Shared18, _Shared19, _Shared20, _Shared21, _Shared22, _Shared23, _Shared24, _Shared25, _Shared26, _Shared27, _Shared29, _Shared30, _Shared34, _Shared35, _Shared37, total=False):
    inject: int | None
    duration: float | str | timedelta | None
    shapes: _Path | Iterable[_Path] | None
    types: str | Iterable[str] | None
    gb: float | None
    dwell: float | str | timedelta | None
    false_alarm_rate: float | str | None

class ShowOptions(_Shared10, _Shared12, _Shared13, _Shared39, total=False):
    table: _Path | None

class SubmitOptions(_Shared12, _Shared13, _Shared32, _Shared33, total=False): ...

class TableOptions(_Shared0, _Shared1, _Shared2, _Shared3, _Shared5, _Shared6, _Shared10, _Shared11, _Shared12, _Shared13, _Shared30, _Shared31, _Shared36, total=False):
    instances: int | None
    calibration_f1: float | str | None
    one_design: bool | None
    charge_calibration: bool | None
    relative_to: str | type[Decoder] | None

class TileOptions(_Shared3, _Shared13, _Shared21, _Shared22, _Shared23, _Shared24, _Shared25, _Shared34, _Shared35, total=False): ...

class WatchOptions(_Shared12, _Shared13, _Shared18, _Shared20, _Shared21, _Shared23, _Shared26, _Shared38, total=False):
    state: _Path | None
    checks: int | None

class WearOptions(_Shared10, _Shared12, _Shared13, _Shared16, total=False):
    model: Literal["gamma", "inverse-gaussian", "gamma-random"] | None
    quantiles: float | str | Iterable[float | str] | None
    until: float | None
    horizon: float | None
    validate: bool | None
    transfer: _Data | None
    splits: int | None
