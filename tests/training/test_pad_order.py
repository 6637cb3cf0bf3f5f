import numpy as np
import pandas as pd


def test_a_table_with_its_pads_in_another_order_is_refused_by_name(tactile, tmp_path):
    values = np.random.default_rng(0).random((20, 8)) + np.repeat([[5, 0], [0, 5]], 10, axis=0).repeat(
        4, axis=1
    )
    table = pd.DataFrame(values, columns=[f"{pad}_{n}" for pad in ("thumb", "index") for n in range(1, 5)])
    table.insert(0, "label", np.repeat(["pinch", "point"], 10))
    table.to_csv(tmp_path / "taught.csv", index=False)
    table.iloc[:, [0, 5, 6, 7, 8, 1, 2, 3, 4]].to_csv(tmp_path / "swapped.csv", index=False)
    tactile("train", "taught.csv", "-o", "m.onnx", cwd=tmp_path)
    assert (
        "--values 'thumb_*,index_*'"
        in tactile("predict", "m.onnx", "swapped.csv", cwd=tmp_path, fails=True).stderr
    )
    cured = tactile("predict", "m.onnx", "swapped.csv", "--values", "thumb_*,index_*", cwd=tmp_path)
    assert "20 of 20 agree" in cured.stdout
