"""How the benchmarks print a figure beside its target."""


def verdict(name, figure, ratio, target):
    outcome = "met" if ratio <= target else "MISSED"
    print(f"  {name:<36}{figure:>12}{ratio:9.3f}   target {target:<6g}{outcome}", flush=True)
