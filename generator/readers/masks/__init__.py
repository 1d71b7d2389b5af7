"""Segmentation masks, from files or arrays, as a Study of pixels."""
