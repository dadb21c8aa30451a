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

class BudgetOptions(TypedDict, total=False):
    methods: str | type[Decoder] | Iterable[str | type[Decoder]] | None
    faults: int | Iterable[int] | None
    density: float | str | Iterable[float | str] | None
    noise: float | str | Iterable[float | str] | None
    target_f1: float | str | Iterable[float | str] | None
    max_escape: float | str | Iterable[float | str] | None
    max_false_alarms: float | None
    max_instances: int | None
    one_age: bool | None
    tile: int | str | tuple[int, int] | None
    weights: _Data | None
    encoding: Literal["offset", "pair"] | None
    cell: Literal["ideal", "pcm"] | None
    devices_per_cell: int | None
    device_weights: Literal["equal", "binary"] | None
    device: _Data | None
    programming_error: bool | None
    drift: bool | None
    clamp: bool | None
    flicker_noise: bool | None
    age: float | str | timedelta | None
    scenario: _Path | None
    forward_only: bool | None
    output_noise: float | str | None
    dac_bits: int | None
    adc_bits: int | None
    adc_range: float | None
    ir_drop: float | None
    fault_pattern: Literal["random", "clustered", "rows", "columns"] | None
    stuck_high_share: float | str | None
    visible: float | str | None
    baseline: Literal["programmed", "drift-model", "last-check"] | None
    assumed_age: float | str | timedelta | None
    check_interval: float | str | timedelta | None
    reference_arithmetic: _Path | None
    read_time: float | str | timedelta | None
    transposed_read_time: float | str | timedelta | None
    read_energy: float | None
    transposed_read_energy: float | None
    signed_phases: int | None
    tiles: int | None
    tiles_at_once: int | None
    out: _Path | None
    overwrite: bool | None
    timing: bool | None
    format: Literal["text", "csv", "json", "markdown", "latex"] | None
    seed: int | None
    threads: int | None
    config: _Data | None
    ledger: _Path | None
    runs: _Path | None

class CertifyOptions(TypedDict, total=False):
    gpu_report: _Data | None
    gpu: _Path | None
    kernel_log: _Data | None
    fault_map: _Data | None
    screens: _Data | Iterable[_Data] | None
    part: _Path | None
    components: _Path | Iterable[_Path] | None
    firmware: _Data | None
    expect_firmware: _Path | None
    expect_vbios: _Path | None
    declare: _Path | Iterable[_Path] | None
    spares: int | None
    fleet: _Data | None
    history: _Data | None
    unit: _Path | None
    threshold: float | str | None
    coverage: float | str | None
    curved: bool | None
    time_unit: _Path | None
    date_order: Literal["dmy", "mdy"] | None
    falls: Literal["refuse", "hold", "reset"] | None
    profile: _Data | None
    seed: int | None
    out: _Path | None
    append: bool | None
    find: _Path | None
    replay: _Data | None
    format: Literal["text", "csv", "json", "markdown", "latex"] | None
    threads: int | None
    config: _Data | None
    ledger: _Path | None
    runs: _Path | None

class DriftOptions(TypedDict, total=False):
    data: _Data | None
    weights: _Data | None
    images: int | None
    calibration_images: int | None
    backend: Literal["cpu", "cuda"] | None
    precision: Literal["fp32", "tf32", "fp16"] | None
    methods: _Path | Iterable[_Path] | None
    scenarios: _Path | Iterable[_Path] | None
    ages: float | str | timedelta | Iterable[float | str | timedelta] | None
    reads: int | None
    noise: float | str | None
    mode: Literal["weight-space", "converters"] | None
    published: bool | None
    forward_only: bool | None
    output_noise: float | str | None
    dac_bits: int | None
    adc_bits: int | None
    adc_range: float | None
    devices_per_cell: int | None
    device_weights: Literal["equal", "binary"] | None
    device: _Data | None
    programming_error: bool | None
    drift: bool | None
    clamp: bool | None
    flicker_noise: bool | None
    out: _Path | None
    overwrite: bool | None
    timing: bool | None
    format: Literal["text", "csv", "json", "markdown", "latex"] | None
    seed: int | None
    threads: int | None
    config: _Data | None
    ledger: _Path | None
    runs: _Path | None

class GradeOptions(TypedDict, total=False):
    metrics: _Data | None
    instances: _Data | None
    keys: _Path | Iterable[_Path] | None
    require_pass: bool | None
    format: Literal["text", "csv", "json", "markdown", "latex"] | None
    seed: int | None
    threads: int | None
    config: _Data | None
    ledger: _Path | None
    runs: _Path | None

class InferOptions(TypedDict, total=False):
    data: _Data | None
    weights: _Data | None
    images: int | None
    logits: _Path | None
    backend: Literal["cpu", "cuda"] | None
    precision: Literal["fp32", "tf32", "fp16"] | None
    dac_bits: int | None
    adc_bits: int | None
    calibration_images: int | None
    repeats: int | None
    format: Literal["text", "csv", "json", "markdown", "latex"] | None
    seed: int | None
    threads: int | None
    config: _Data | None
    ledger: _Path | None
    runs: _Path | None

class LedgerOptions(TypedDict, total=False):
    authority: _Data | None
    format: Literal["text", "csv", "json", "markdown", "latex"] | None
    seed: int | None
    threads: int | None
    config: _Data | None
    ledger: _Path | None
    runs: _Path | None

class LocateOptions(TypedDict, total=False):
    method: str | type[Decoder] | None
    noise: float | str | None
    reads: int | None
    design: str | Mapping[str, Any] | None
    gain: float | None
    rails: float | Iterable[float] | None
    known: _Data | None
    previous: _Data | None
    max_faults: int | None
    forward_in: _Data | None
    forward_out: _Data | None
    transposed_in: _Data | None
    transposed_out: _Data | None
    hardware: str | Reader | Callable[..., Any] | None
    amplitude: float | None
    read_timeout: float | str | timedelta | None
    max_reads: int | None
    faults: int | None
    instance: int | None
    tile: int | str | tuple[int, int] | None
    weights: _Data | None
    encoding: Literal["offset", "pair"] | None
    cell: Literal["ideal", "pcm"] | None
    devices_per_cell: int | None
    device_weights: Literal["equal", "binary"] | None
    device: _Data | None
    programming_error: bool | None
    drift: bool | None
    clamp: bool | None
    flicker_noise: bool | None
    age: float | str | timedelta | None
    scenario: _Path | None
    forward_only: bool | None
    output_noise: float | str | None
    dac_bits: int | None
    adc_bits: int | None
    adc_range: float | None
    ir_drop: float | None
    fault_pattern: Literal["random", "clustered", "rows", "columns"] | None
    stuck_high_share: float | str | None
    visible: float | str | None
    baseline: Literal["programmed", "drift-model", "last-check"] | None
    assumed_age: float | str | timedelta | None
    check_interval: float | str | timedelta | None
    reference_arithmetic: _Path | None
    out: _Path | None
    overwrite: bool | None
    format: Literal["text", "csv", "json", "markdown", "latex"] | None
    seed: int | None
    threads: int | None
    config: _Data | None
    ledger: _Path | None
    runs: _Path | None

class LoopOptions(TypedDict, total=False):
    methods: str | type[Decoder] | Iterable[str | type[Decoder]] | None
    noise: float | str | Iterable[float | str] | None
    reads: int | Iterable[int] | None
    waves: float | str | Iterable[float | str] | None
    fault_rate: float | str | None
    fault_rate_spread: float | str | None
    years: float | None
    check_interval: float | str | timedelta | Iterable[float | str | timedelta] | None
    initial_density: float | str | None
    spares: _Path | Iterable[_Path] | None
    spare_kind: Literal["cells", "rows", "columns", "lines"] | None
    max_exhaustion: float | str | None
    corrections: str | Iterable[str] | None
    correction_reads: int | None
    share_reads: bool | None
    margin: float | None
    accuracy_every: int | None
    before_checks: bool | None
    tiles: int | None
    simulated_tiles: int | None
    data: _Data | None
    weights: _Data | None
    images: int | None
    calibration_images: int | None
    backend: Literal["cpu", "cuda"] | None
    precision: Literal["fp32", "tf32", "fp16"] | None
    tile: int | str | tuple[int, int] | None
    encoding: Literal["offset", "pair"] | None
    cell: Literal["ideal", "pcm"] | None
    devices_per_cell: int | None
    device_weights: Literal["equal", "binary"] | None
    device: _Data | None
    programming_error: bool | None
    drift: bool | None
    clamp: bool | None
    flicker_noise: bool | None
    age: float | str | timedelta | None
    scenario: _Path | None
    forward_only: bool | None
    output_noise: float | str | None
    dac_bits: int | None
    adc_bits: int | None
    adc_range: float | None
    ir_drop: float | None
    fault_pattern: Literal["random", "clustered", "rows", "columns"] | None
    stuck_high_share: float | str | None
    visible: float | str | None
    baseline: Literal["programmed", "drift-model", "last-check"] | None
    reference_arithmetic: _Path | None
    read_time: float | str | timedelta | None
    transposed_read_time: float | str | timedelta | None
    read_energy: float | None
    transposed_read_energy: float | None
    signed_phases: int | None
    tiles_at_once: int | None
    out: _Path | None
    overwrite: bool | None
    timing: bool | None
    format: Literal["text", "csv", "json", "markdown", "latex"] | None
    seed: int | None
    threads: int | None
    config: _Data | None
    ledger: _Path | None
    runs: _Path | None

class MmaOptions(TypedDict, total=False):
    gpu: _Path | None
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
    format: Literal["text", "csv", "json", "markdown", "latex"] | None
    seed: int | None
    threads: int | None
    config: _Data | None
    ledger: _Path | None
    runs: _Path | None

class NewOptions(TypedDict, total=False):
    study: Literal["table", "budget", "drift", "loop"] | None
    format: Literal["text", "csv", "json", "markdown", "latex"] | None
    seed: int | None
    threads: int | None
    config: _Data | None
    ledger: _Path | None
    runs: _Path | None

class ProbesOptions(TypedDict, total=False):
    tile: int | str | tuple[int, int] | None
    forward: int | None
    transposed: int | None
    family: Literal["dense", "sparse", "coded", "graded"] | None
    amplitude: float | None
    out: _Path | None
    overwrite: bool | None
    format: Literal["text", "csv", "json", "markdown", "latex"] | None
    seed: int | None
    threads: int | None
    config: _Data | None
    ledger: _Path | None
    runs: _Path | None

class RegisterOptions(TypedDict, total=False):
    check: bool | None
    timestamp: _Path | None
    format: Literal["text", "csv", "json", "markdown", "latex"] | None
    seed: int | None
    threads: int | None
    config: _Data | None
    ledger: _Path | None
    runs: _Path | None

class ReportOptions(TypedDict, total=False):
    out: _Path | None
    figures: bool | None
    format: Literal["text", "csv", "json", "markdown", "latex"] | None
    seed: int | None
    threads: int | None
    config: _Data | None
    ledger: _Path | None
    runs: _Path | None

class RunOptions(TypedDict, total=False):
    require_pass: bool | None
    format: Literal["text", "csv", "json", "markdown", "latex"] | None
    seed: int | None
    threads: int | None
    config: _Data | None
    ledger: _Path | None
    runs: _Path | None

class ScreenOptions(TypedDict, total=False):
    out: _Path | None
    overwrite: bool | None
    inject: int | None
    duration: float | str | timedelta | None
    backend: Literal["cpu", "cuda"] | None
    shapes: _Path | Iterable[_Path] | None
    types: str | Iterable[str] | None
    repeats: int | None
    gb: float | None
    dwell: float | str | timedelta | None
    noise: float | str | None
    reads: int | None
    false_alarm_rate: float | str | None
    tile: int | str | tuple[int, int] | None
    weights: _Data | None
    encoding: Literal["offset", "pair"] | None
    cell: Literal["ideal", "pcm"] | None
    devices_per_cell: int | None
    device_weights: Literal["equal", "binary"] | None
    device: _Data | None
    programming_error: bool | None
    drift: bool | None
    clamp: bool | None
    flicker_noise: bool | None
    age: float | str | timedelta | None
    scenario: _Path | None
    forward_only: bool | None
    output_noise: float | str | None
    dac_bits: int | None
    adc_bits: int | None
    adc_range: float | None
    ir_drop: float | None
    fault_pattern: Literal["random", "clustered", "rows", "columns"] | None
    stuck_high_share: float | str | None
    visible: float | str | None
    baseline: Literal["programmed", "drift-model", "last-check"] | None
    assumed_age: float | str | timedelta | None
    check_interval: float | str | timedelta | None
    reference_arithmetic: _Path | None
    faults: int | None
    instance: int | None
    reference: _Data | None
    gain: float | None
    rails: float | Iterable[float] | None
    known: _Data | None
    hardware: str | Reader | Callable[..., Any] | None
    amplitude: float | None
    read_timeout: float | str | timedelta | None
    part: _Path | None
    format: Literal["text", "csv", "json", "markdown", "latex"] | None
    seed: int | None
    threads: int | None
    config: _Data | None
    ledger: _Path | None
    runs: _Path | None

class TableOptions(TypedDict, total=False):
    methods: str | type[Decoder] | Iterable[str | type[Decoder]] | None
    faults: int | Iterable[int] | None
    noise: float | str | Iterable[float | str] | None
    instances: int | None
    reads: int | None
    design: str | Mapping[str, Any] | None
    calibration_f1: float | str | None
    one_design: bool | None
    charge_calibration: bool | None
    relative_to: str | type[Decoder] | None
    published: bool | None
    tile: int | str | tuple[int, int] | None
    weights: _Data | None
    encoding: Literal["offset", "pair"] | None
    cell: Literal["ideal", "pcm"] | None
    devices_per_cell: int | None
    device_weights: Literal["equal", "binary"] | None
    device: _Data | None
    programming_error: bool | None
    drift: bool | None
    clamp: bool | None
    flicker_noise: bool | None
    age: float | str | timedelta | None
    scenario: _Path | None
    forward_only: bool | None
    output_noise: float | str | None
    dac_bits: int | None
    adc_bits: int | None
    adc_range: float | None
    ir_drop: float | None
    fault_pattern: Literal["random", "clustered", "rows", "columns"] | None
    stuck_high_share: float | str | None
    visible: float | str | None
    baseline: Literal["programmed", "drift-model", "last-check"] | None
    assumed_age: float | str | timedelta | None
    check_interval: float | str | timedelta | None
    reference_arithmetic: _Path | None
    out: _Path | None
    overwrite: bool | None
    timing: bool | None
    format: Literal["text", "csv", "json", "markdown", "latex"] | None
    seed: int | None
    threads: int | None
    config: _Data | None
    ledger: _Path | None
    runs: _Path | None

class TileOptions(TypedDict, total=False):
    faults: int | None
    noise: float | str | None
    instance: int | None
    seed: int | None
    tile: int | str | tuple[int, int] | None
    weights: _Data | None
    encoding: Literal["offset", "pair"] | None
    cell: Literal["ideal", "pcm"] | None
    devices_per_cell: int | None
    device_weights: Literal["equal", "binary"] | None
    device: _Data | None
    programming_error: bool | None
    drift: bool | None
    clamp: bool | None
    flicker_noise: bool | None
    age: float | str | timedelta | None
    scenario: _Path | None
    forward_only: bool | None
    output_noise: float | str | None
    dac_bits: int | None
    adc_bits: int | None
    adc_range: float | None
    ir_drop: float | None
    fault_pattern: Literal["random", "clustered", "rows", "columns"] | None
    stuck_high_share: float | str | None
    visible: float | str | None
    baseline: Literal["programmed", "drift-model", "last-check"] | None
    assumed_age: float | str | timedelta | None
    check_interval: float | str | timedelta | None
    reference_arithmetic: _Path | None

class WearOptions(TypedDict, total=False):
    threshold: float | str | None
    model: Literal["gamma", "inverse-gaussian", "gamma-random"] | None
    curved: bool | None
    quantiles: float | str | Iterable[float | str] | None
    unit: _Path | None
    until: float | None
    coverage: float | str | None
    horizon: float | None
    validate: bool | None
    transfer: _Data | None
    splits: int | None
    time_unit: _Path | None
    date_order: Literal["dmy", "mdy"] | None
    falls: Literal["refuse", "hold", "reset"] | None
    out: _Path | None
    format: Literal["text", "csv", "json", "markdown", "latex"] | None
    seed: int | None
    threads: int | None
    config: _Data | None
    ledger: _Path | None
    runs: _Path | None
