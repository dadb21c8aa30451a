# Written by scripts/write_stubs.py.
# fmt: off
from collections.abc import Callable, Iterable, Mapping
from datetime import timedelta
from os import PathLike
from typing import Any, Literal, TypeAlias, TypedDict

from numpy.typing import ArrayLike

from ._decoder import Decoder
from ._reading import Reader

_Path: TypeAlias = str | PathLike[str]
_Data: TypeAlias = _Path | ArrayLike | Mapping[str, Any]

class _Shared0(TypedDict, total=False):
    methods: str | type[Decoder] | Iterable[str | type[Decoder]] | None
    age: float | str | timedelta | Iterable[float | str | timedelta] | None
    scenario: _Path | Iterable[_Path] | None
    fault_pattern: str | Iterable[str] | None
    stuck_high_share: float | str | Iterable[float | str] | None
    low_rail: float | str | Iterable[float | str] | None
    high_rail: float | str | Iterable[float | str] | None
    visible: float | str | Iterable[float | str] | None
    baseline: str | Iterable[str] | None
    check_interval: float | str | timedelta | Iterable[float | str | timedelta] | None
    reference_arithmetic: _Path | Iterable[_Path] | None

class _Shared1(TypedDict, total=False):
    faults: int | Iterable[int] | None
    assumed_age: float | str | timedelta | Iterable[float | str | timedelta] | None

class _Shared2(TypedDict, total=False):
    noise: float | str | Iterable[float | str] | None
    chip: _Data | Iterable[_Data] | None
    tile: int | str | tuple[int, int] | Iterable[int | str | tuple[int, int]] | None
    encoding: str | Iterable[str] | None
    cell: str | Iterable[str] | None
    devices_per_cell: int | Iterable[int] | None
    device_weights: str | Iterable[str] | None
    device: _Data | Iterable[_Data] | None
    programming_error: bool | Iterable[bool] | None
    drift: bool | Iterable[bool] | None
    clamp: bool | Iterable[bool] | None
    flicker_noise: bool | Iterable[bool] | None
    dac_bits: int | Iterable[int] | None
    adc_bits: int | Iterable[int] | None
    adc_range: float | Iterable[float] | None
    ir_drop: float | Iterable[float] | None
    believed: _Data | Iterable[_Data] | None
    output_noise: float | str | Iterable[float | str] | None
    forward_only: bool | Iterable[bool] | None
    timing: bool | None

class _Shared3(TypedDict, total=False):
    weights: _Data | None

class _Shared4(TypedDict, total=False):
    read_time: float | str | timedelta | Iterable[float | str | timedelta] | None
    transposed_read_time: float | str | timedelta | Iterable[float | str | timedelta] | None
    read_energy: float | str | Iterable[float | str] | None
    transposed_read_energy: float | str | Iterable[float | str] | None
    signed_phases: int | Iterable[int] | None
    tiles_at_once: int | Iterable[int] | None
    tiles: int | Iterable[int] | None

class _Shared5(TypedDict, total=False):
    out: _Path | None

class _Shared6(TypedDict, total=False):
    overwrite: bool | None

class _Shared7(TypedDict, total=False):
    format: Literal["text", "csv", "json", "markdown", "latex"] | None
    threads: int | None
    config: _Data | None
    ledger: _Path | None
    runs: _Path | None

class _Shared8(TypedDict, total=False):
    seed: int | None

class _Shared9(TypedDict, total=False):
    gpu: _Path | None

class _Shared10(TypedDict, total=False):
    part: _Path | None

class _Shared11(TypedDict, total=False):
    unit: _Path | None
    threshold: float | str | None
    coverage: float | str | None
    curved: bool | None
    time_unit: _Path | None
    date_order: Literal["dmy", "mdy"] | None
    falls: Literal["refuse", "hold", "reset"] | None

class _Shared12(TypedDict, total=False):
    data: _Data | None
    images: int | None
    calibration_images: int | None
    precision: Literal["fp32", "tf32", "fp16"] | None

class _Shared13(TypedDict, total=False):
    backend: Literal["cpu", "cuda"] | None

class _Shared14(TypedDict, total=False):
    reads: int | None

class _Shared15(TypedDict, total=False):
    published: bool | None

class _Shared16(TypedDict, total=False):
    require_pass: bool | None

class _Shared17(TypedDict, total=False):
    repeats: int | None

class _Shared18(TypedDict, total=False):
    chip: _Data | None
    tile: int | str | tuple[int, int] | None

class _Shared19(TypedDict, total=False):
    encoding: Literal["offset", "pair"] | None
    cell: Literal["ideal", "pcm"] | None
    devices_per_cell: int | None
    device_weights: Literal["equal", "binary"] | None
    device: _Data | None
    programming_error: bool | None
    drift: bool | None
    clamp: bool | None
    flicker_noise: bool | None
    dac_bits: int | None
    adc_bits: int | None
    adc_range: float | None
    ir_drop: float | None
    age: float | str | timedelta | None
    scenario: _Path | None

class _Shared20(TypedDict, total=False):
    noise: float | str | None
    stuck_high_share: float | str | None
    visible: float | str | None
    believed: _Data | None
    forward_only: bool | None
    low_rail: float | str | None
    high_rail: float | str | None
    baseline: Literal["programmed", "drift-model", "last-check"] | None
    check_interval: float | str | timedelta | None
    faults: int | None
    instance: int | None
    output_noise: float | str | None
    fault_pattern: Literal["random", "clustered", "rows", "columns"] | None
    assumed_age: float | str | timedelta | None
    reference_arithmetic: _Path | None

class _Shared21(TypedDict, total=False):
    design: str | Mapping[str, Any] | None

class _Shared22(TypedDict, total=False):
    known: _Data | None
    gain: float | None
    rails: float | Iterable[float] | None
    hardware: str | Reader | Callable[..., Any] | None
    read_timeout: float | str | timedelta | None

class _Shared23(TypedDict, total=False):
    amplitude: float | None

class BudgetOptions(_Shared0, _Shared1, _Shared2, _Shared3, _Shared4, _Shared5, _Shared6, _Shared7, _Shared8, total=False):
    density: float | str | Iterable[float | str] | None
    target_f1: float | str | Iterable[float | str] | None
    max_escape: float | str | Iterable[float | str] | None
    max_false_alarms: float | None
    max_instances: int | None
    one_age: bool | None

class CertifyOptions(_Shared5, _Shared7, _Shared8, _Shared9, _Shared10, _Shared11, total=False):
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

class DriftOptions(_Shared2, _Shared3, _Shared5, _Shared6, _Shared7, _Shared8, _Shared12, _Shared13, _Shared14, _Shared15, total=False):
    methods: _Path | Iterable[_Path] | None
    scenarios: _Path | Iterable[_Path] | None
    ages: float | str | timedelta | Iterable[float | str | timedelta] | None
    mode: Literal["weight-space", "converters"] | None

class GradeOptions(_Shared7, _Shared8, _Shared16, total=False):
    metrics: _Data | None
    instances: _Data | None
    keys: _Path | Iterable[_Path] | None

class InferOptions(_Shared3, _Shared7, _Shared8, _Shared12, _Shared13, _Shared17, _Shared18, _Shared19, total=False):
    logits: _Path | None

class LedgerOptions(_Shared7, _Shared8, total=False):
    authority: _Data | None

class LocateOptions(_Shared3, _Shared5, _Shared6, _Shared7, _Shared8, _Shared14, _Shared18, _Shared19, _Shared20, _Shared21, _Shared22, _Shared23, total=False):
    method: str | type[Decoder] | None
    max_faults: int | None
    previous: _Data | None
    forward_in: _Data | None
    forward_out: _Data | None
    transposed_in: _Data | None
    transposed_out: _Data | None
    max_reads: int | None

class LoopOptions(_Shared0, _Shared2, _Shared3, _Shared4, _Shared5, _Shared6, _Shared7, _Shared8, _Shared12, _Shared13, total=False):
    reads: int | Iterable[int] | None
    waves: float | str | Iterable[float | str] | None
    years: float | None
    max_exhaustion: float | str | None
    corrections: str | Iterable[str] | None
    correction_reads: int | None
    share_reads: bool | None
    margin: float | None
    accuracy_every: int | None
    before_checks: bool | None
    simulated_tiles: int | None
    fault_rate: float | str | Iterable[float | str] | None
    fault_rate_spread: float | str | Iterable[float | str] | None
    initial_density: float | str | Iterable[float | str] | None
    spares: _Path | Iterable[_Path] | None
    spare_kind: str | Iterable[str] | None

class MmaOptions(_Shared7, _Shared8, _Shared9, total=False):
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

class NewOptions(_Shared7, _Shared8, total=False):
    study: Literal["table", "budget", "drift", "loop"] | None

class ProbesOptions(_Shared5, _Shared6, _Shared7, _Shared8, _Shared18, _Shared23, total=False):
    forward: int | None
    transposed: int | None
    family: Literal["dense", "sparse", "coded", "graded"] | None

class RegisterOptions(_Shared7, _Shared8, total=False):
    check: bool | None
    timestamp: _Path | None

class ReportOptions(_Shared5, _Shared7, _Shared8, total=False):
    figures: bool | None

class RunOptions(_Shared7, _Shared8, _Shared16, total=False): ...

class ScreenOptions(_Shared3, _Shared5, _Shared6, _Shared7, _Shared8, _Shared10, _Shared13, _Shared14, _Shared17, _Shared18, _Shared19, _Shared20, _Shared22, _Shared23, total=False):
    inject: int | None
    duration: float | str | timedelta | None
    shapes: _Path | Iterable[_Path] | None
    types: str | Iterable[str] | None
    gb: float | None
    dwell: float | str | timedelta | None
    false_alarm_rate: float | str | None
    reference: _Data | None

class TableOptions(_Shared0, _Shared1, _Shared2, _Shared3, _Shared5, _Shared6, _Shared7, _Shared8, _Shared14, _Shared15, _Shared21, total=False):
    instances: int | None
    calibration_f1: float | str | None
    one_design: bool | None
    charge_calibration: bool | None
    relative_to: str | type[Decoder] | None

class TileOptions(_Shared3, _Shared8, _Shared18, _Shared19, _Shared20, total=False): ...

class WearOptions(_Shared5, _Shared7, _Shared8, _Shared11, total=False):
    model: Literal["gamma", "inverse-gaussian", "gamma-random"] | None
    quantiles: float | str | Iterable[float | str] | None
    until: float | None
    horizon: float | None
    validate: bool | None
    transfer: _Data | None
    splits: int | None
