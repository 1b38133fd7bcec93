"""The jobs, one to a file. Each one's peers are in `benchmarks/peers/`, under the job's name."""

from typing import Any

from encogpy.base import extras
from encogpy.benchmark.job import Job
from encogpy.benchmark.jobs.aforge import AForgeEpoch, AForgeMap, AForgeRun
from encogpy.benchmark.jobs.associative import ART1Learning, BAMRecall, BoltzmannSampling
from encogpy.benchmark.jobs.awkward import AwkwardPrediction, AwkwardTraining
from encogpy.benchmark.jobs.cluster import TwoWorkers
from encogpy.benchmark.jobs.converge import TimeToError
from encogpy.benchmark.jobs.disk import MappedFile
from encogpy.benchmark.jobs.elman import ElmanEpoch
from encogpy.benchmark.jobs.estimators import (
    EstimatorFit,
    EstimatorRow,
    EstimatorStart,
    EstimatorStep,
)
from encogpy.benchmark.jobs.families import FamilyEpoch
from encogpy.benchmark.jobs.files import ModelFiles
from encogpy.benchmark.jobs.hopfield import HopfieldRecall, HopfieldRecallEach
from encogpy.benchmark.jobs.labels import Labels
from encogpy.benchmark.jobs.levenberg import LevenbergIteration
from encogpy.benchmark.jobs.map_batch import BatchMap
from encogpy.benchmark.jobs.map_online import OnlineMap
from encogpy.benchmark.jobs.matlab import MatlabFit, MatlabSim, MatlabTrain
from encogpy.benchmark.jobs.memory import TrainingMemory
from encogpy.benchmark.jobs.minisom import (
    MiniSomBatch,
    MiniSomOptions,
    MiniSomTrain,
    MiniSomUpdate,
    MiniSomWinner,
)
from encogpy.benchmark.jobs.models import ModelRow, ModelScore, ModelTable
from encogpy.benchmark.jobs.nearest import NearestOnTrainedMap, NearestUnit
from encogpy.benchmark.jobs.online import OnlineEpoch
from encogpy.benchmark.jobs.predict import PredictBatch
from encogpy.benchmark.jobs.row import PredictRow
from encogpy.benchmark.jobs.rprop import RpropEpoch
from encogpy.benchmark.jobs.stages import KMeans, OutputSolve, Scaling
from encogpy.benchmark.jobs.startup import Import
from encogpy.benchmark.jobs.table_files import Command, ReadTable
from encogpy.benchmark.jobs.threads import BesideABusyProcess, TwoThreads
from encogpy.benchmark.jobs.trainers import TrainerEpoch

JOBS: tuple[Job[Any, Any], ...] = (
    RpropEpoch(),
    PredictBatch(),
    PredictRow(),
    OnlineEpoch(),
    LevenbergIteration(),
    TrainerEpoch(),
    AwkwardPrediction(),
    AwkwardTraining(),
    FamilyEpoch(),
    Scaling(),
    KMeans(),
    OutputSolve(),
    TimeToError(),
    TrainingMemory(),
    *(
        (EstimatorFit(), EstimatorStart(), EstimatorRow(), EstimatorStep())
        if extras.installed("sklearn")
        else ()
    ),
    ElmanEpoch(),
    HopfieldRecall(),
    HopfieldRecallEach(),
    BAMRecall(),
    ART1Learning(),
    BoltzmannSampling(),
    NearestUnit(),
    NearestOnTrainedMap(),
    OnlineMap(),
    BatchMap(),
    MiniSomTrain(),
    MiniSomOptions(),
    MiniSomBatch(),
    MiniSomWinner(),
    MiniSomUpdate(),
    MatlabTrain(),
    MatlabFit(),
    MatlabSim(),
    AForgeEpoch(),
    AForgeRun(),
    AForgeMap(),
    TwoThreads(),
    MappedFile(),
    TwoWorkers(),
    ModelRow(),
    ModelTable(),
    ModelScore(),
    Labels(),
    ReadTable(),
    Command(),
    ModelFiles(),
    BesideABusyProcess(),
    Import(),
)
