"""Answers each line of JSON, a function's name and its arguments, with a line of JSON."""

import json
import os
import sys
import time
from pathlib import Path
from typing import Any

import sentence_transformers as st
import torch

_encoders: dict[str, Any] = {}


def export(model: str, calibration: list[str]) -> list[str]:
    """Make the ONNX and OpenVINO forms as sentence-transformers' guide does, and give their names."""
    onnx = st.SentenceTransformer(model, backend="onnx")
    onnx.save("onnx")
    kind = "avx512_vnni" if torch.cpu.get_capabilities().get("avx512_vnni") else "avx2"
    st.export_dynamic_quantized_onnx_model(onnx, kind, "onnx", file_suffix="int8")
    file = {"file_name": "onnx/model_int8.onnx"}
    _encoders["ONNX int8"] = st.SentenceTransformer("onnx", backend="onnx", model_kwargs=file)

    st.SentenceTransformer(model, backend="openvino").save("openvino")
    Path("rows").mkdir()
    Path("rows/train.jsonl").write_text("\n".join(json.dumps({"text": text}) for text in calibration))
    rows = {"dataset_name": "rows", "dataset_config_name": "default", "dataset_split": "train", "column_name": "text"}
    st.export_static_quantized_openvino_model(
        st.SentenceTransformer("openvino", backend="openvino"), None, "openvino", **rows
    )
    for name, ending in (("OpenVINO", ""), ("OpenVINO int8", "_qint8_quantized")):
        file = {"file_name": f"openvino/openvino_model{ending}.xml"}
        _encoders[name] = st.SentenceTransformer("openvino", backend="openvino", model_kwargs=file)
    return list(_encoders)


def encode(name: str, texts: list[str], batch: int) -> tuple[float, Any]:
    start = time.perf_counter()
    vectors = _encoders[name].encode(texts, batch_size=batch, normalize_embeddings=True)
    return time.perf_counter() - start, vectors.tolist()


def setfit(model: str, texts: list[str], labels: list[str], asked: list[str], settings: dict[str, Any]) -> Any:
    """The seconds to load, train and predict, and the predictions."""
    from datasets import Dataset
    from setfit import SetFitModel, Trainer, TrainingArguments

    start, own = time.perf_counter(), SetFitModel.from_pretrained(model)
    arguments = TrainingArguments(save_strategy="no", report_to="none", show_progress_bar=False, **settings)
    Trainer(own, arguments, Dataset.from_dict({"text": texts, "label": labels})).train()
    answers = list(map(str, own.predict(asked)))
    return time.perf_counter() - start, answers


if __name__ == "__main__":
    with os.fdopen(os.dup(1), "w") as replies:
        os.dup2(2, 1)  # The libraries print.
        for name, given in map(json.loads, sys.stdin):
            print(json.dumps(globals()[name](*given)), file=replies, flush=True)
