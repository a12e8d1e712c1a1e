"""Downloads the small model of the tests, and writes it in llama.cpp's format. `make models` runs this."""

import json
import sys
from pathlib import Path

import gguf
import numpy as np
import safetensors
from huggingface_hub import snapshot_download

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
SIZES = {
    "block_count": "num_hidden_layers",
    "context_length": "max_position_embeddings",
    "embedding_length": "hidden_size",
    "feed_forward_length": "intermediate_size",
    "head_count": "num_attention_heads",
    "head_count_kv": "num_key_value_heads",
    "rope_freq_base": "rope_theta",
    "layer_norm_rms_eps": "rms_norm_eps",
}


def write_vocabulary(writer, folder):
    tokenizer = json.loads((folder / "tokenizer.json").read_text())
    by_id = {id: token for token, id in tokenizer["model"]["vocab"].items()}
    types = [gguf.TokenType.NORMAL] * len(by_id)
    for added in tokenizer["added_tokens"]:
        types[added["id"]] = gguf.TokenType.CONTROL
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list([by_id[id] for id in range(len(by_id))])
    writer.add_token_types(types)
    writer.add_add_bos_token(False)
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)


def write_weights(writer, folder, layers, head):
    names = gguf.TensorNameMap(gguf.MODEL_ARCH.LLAMA, layers)
    # Within a head, the hub's files pair row i with row i + half for rotation. llama.cpp pairs neighbours.
    neighbours = np.arange(head).reshape(2, -1).T.ravel()
    for name, stored in sorted(safetensors.deserialize((folder / "model.safetensors").read_bytes())):
        assert stored["dtype"] == "BF16"
        values = gguf.dequantize(np.frombuffer(stored["data"], np.uint8), gguf.GGMLQuantizationType.BF16)
        values = values.reshape(stored["shape"])
        if name.endswith(("q_proj.weight", "k_proj.weight")):
            values = values[(np.arange(0, len(values), head)[:, None] + neighbours).ravel()]
        kind = gguf.GGMLQuantizationType.Q8_0 if values.ndim == 2 else gguf.GGMLQuantizationType.F32
        writer.add_tensor(names.get_name(name, [".weight"]), gguf.quantize(values, kind), raw_dtype=kind)


def main(out):
    files = ["config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors"]
    folder = Path(snapshot_download(MODEL, allow_patterns=files))
    config = json.loads((folder / "config.json").read_text())
    writer = gguf.GGUFWriter(draft := out.with_suffix(".new"), "llama")
    for ours, theirs in SIZES.items():
        getattr(writer, f"add_{ours}")(config[theirs])
    write_vocabulary(writer, folder)
    write_weights(
        writer, folder, config["num_hidden_layers"], config["hidden_size"] // config["num_attention_heads"]
    )
    for step in (
        writer.write_header_to_file,
        writer.write_kv_data_to_file,
        writer.write_tensors_to_file,
        writer.close,
    ):
        step()
    draft.rename(out)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
