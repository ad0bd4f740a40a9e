"""The demo study: panoramas that SalScope draws itself, watched by simulated viewers."""
