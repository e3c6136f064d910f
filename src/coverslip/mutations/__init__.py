"""Tumour mutational burden, from MAF and VCF files."""
