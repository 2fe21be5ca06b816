"""The figures that the climate-transfer study printed. They are context, never pmviz's results."""

TRANSFER_DOI = "doi:10.1371/journal.pone.0347591"
TRANSFER_DIFFERS = (
    f"Published figures are from {TRANSFER_DOI}, which used monthly data for 2019–2023 with "
    "MERRA-2 weather, and tuned its model. The data here differ, so they are context and not a "
    "replication."
)
# Mean LOCO R², by held-out zone or by model.
TRANSFER_R2 = {
    "Tropical": 0.142,
    "Subtropical": 0.604,
    "Temperate": 0.341,
    "Boreal": 0.420,
    "Polar": 0.329,
    "Mean of zones": 0.367,
    "LightGBM": 0.31,
    "LightGBM, tuned": 0.367,
    "XGBoost, tuned": 0.214,
    "Stack": 0.278,
    "IDW of 8 neighbours": 0.185,  # theirs used every point
    "All features": 0.367,
    "Without geography": -0.099,
}
GEOGRAPHY_SHARE = 0.64
