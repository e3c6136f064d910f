"""SimCLR's loss, and views of a tile that suit H&E (Chen et al., ICML 2020)."""

import torch
from torch import Tensor, nn
from torchvision.transforms import v2

# Absorption of red, green and blue by haematoxylin, eosin and DAB (Ruifrok and Johnston, 2001).
_DYES = torch.tensor([[0.65, 0.70, 0.29], [0.07, 0.99, 0.11], [0.27, 0.57, 0.78]])
_STAIN_DEVIATION, _HUE_DEVIATION = 0.25, 0.06


def contrastive_loss(first: Tensor, second: Tensor, temperature: float) -> Tensor:
    """Each view must find its twin among all other views, by cosine. Both are (tiles, width)."""
    views = nn.functional.normalize(torch.cat([first, second]), dim=1)
    itself = torch.eye(len(views), dtype=torch.bool, device=views.device)
    logits = (views @ views.T / temperature).masked_fill(itself, -torch.inf)
    twins = torch.arange(len(views), device=views.device).roll(len(first))
    return nn.functional.cross_entropy(logits, twins)


def with_projection_head(encoder: nn.Module, width: int, projected: int = 128) -> nn.Module:
    """The loss acts on the head's output, so the features under it keep more than it needs."""
    head = [nn.Linear(width, width), nn.BatchNorm1d(width), nn.ReLU(), nn.Linear(width, projected)]
    return nn.Sequential(encoder, *head)


def restained(image: Tensor) -> Tensor:
    """As another lab might stain an image (3, height, width) of 0 to 1. Glass stays white."""
    strengths = (_STAIN_DEVIATION * torch.randn(3, 1)).exp()
    dyes = strengths * (_DYES + _HUE_DEVIATION * torch.randn(3, 3))
    absorbed = -image.clamp(min=1 / 255).log()
    return torch.einsum("chw,cd->dhw", absorbed, _DYES.inverse() @ dyes).neg().exp().clamp(max=1)


class RandomView(nn.Module):
    """Tissue has no up, and stain and focus vary. Scale carries meaning, so crops stay large."""

    def __init__(self, side: int) -> None:
        super().__init__()
        self.steps = v2.Compose(
            [
                v2.RandomResizedCrop(side, scale=(0.35, 1), ratio=(0.9, 1.1)),
                v2.RandomHorizontalFlip(),
                v2.ToDtype(torch.float32, scale=True),
                restained,
                v2.RandomApply([v2.ColorJitter(0.2, 0.2, 0.3)], p=0.8),
                v2.RandomGrayscale(0.1),
                v2.RandomApply([v2.GaussianBlur(7, sigma=(0.1, 1.5))], p=0.5),
            ]
        )

    def forward(self, tile: Tensor) -> Tensor:
        """Map uint8 (height, width, 3) to floats (side, side, 3) of 0 to 255."""
        view: Tensor = self.steps(tile.permute(2, 0, 1))
        return 255 * view.rot90(int(torch.randint(4, ())), (1, 2)).permute(1, 2, 0)
